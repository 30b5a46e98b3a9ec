"""The request headers that a user gives a feed. Their values are credentials, so no message here quotes one."""

import re
from collections.abc import Mapping

from castline.errors import CastlineError

FOR_ANY_HOST = frozenset({"referer", "origin", "user-agent", "accept", "accept-language"})
"""What a browser tells every server. Any other header may be a key, and is for the feed's own origin."""
MAX_CHARACTERS = 6000
"""FFmpeg has 8 KiB for a whole request."""

_OUR_OWN = frozenset({"range", "connection", "content-length", "transfer-encoding", "accept-encoding"})
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_VALUE = re.compile(r"[\t -~]*")


def checked(headers: Mapping[str, str], scheme: str) -> dict[str, str]:
    """The headers, if the protocol can send them as they stand."""
    for place, (name, value) in enumerate(headers.items(), 1):
        if not (isinstance(name, str) and _NAME.fullmatch(name)):  # It may be a whole line, value and all.
            raise CastlineError(f"the name of header {place} is not valid; use letters, digits and -, with no colon")
        if not (isinstance(value, str) and _VALUE.fullmatch(value)):
            raise CastlineError(f"the value of the header {name} is not valid; give one line of printable ASCII text")
        if name.lower() in _OUR_OWN:
            raise CastlineError(f"the header {name} belongs to the connection itself; remove it from `headers`")
    names = {name.lower() for name in headers}
    if len(names) < len(headers):
        raise CastlineError("two headers have the same name but for its letter case; remove one from `headers`")
    if len(_lines(headers)) > MAX_CHARACTERS:
        raise CastlineError(f"the headers are over {MAX_CHARACTERS:,} characters in all; send only those needed")
    if scheme in ("rtsp", "rtsps"):
        if names - {"user-agent"}:
            raise CastlineError("RTSP can send no header but User-Agent; remove the others, and put a login in the URL")
    elif names and scheme not in ("http", "https"):
        raise CastlineError("its protocol has no headers; remove `headers`, which is for http(s):// and rtsp(s)://")
    return {name: value.strip() for name, value in headers.items()}


def for_any_host(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in headers.items() if name.lower() in FOR_ANY_HOST}


def ffmpeg_options(headers: Mapping[str, str]) -> dict[str, str]:
    """FFmpeg would take every header along on a redirect, so with one that is private it may follow none."""
    options = {"headers": _lines(headers)} if headers else {}
    if agent := {name.lower(): value for name, value in headers.items()}.get("user-agent"):
        options["user_agent"] = agent  # All that RTSP takes.
    if headers != for_any_host(headers):
        options["max_redirects"] = "0"
    return options


def _lines(headers: Mapping[str, str]) -> str:
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items())
