"""A feed's URL, which may hold credentials anywhere but in its scheme, host and port."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from castline.errors import CastlineError
from castline.vision.sources.live.headers import checked

STANDARD_INPUT = "-"
SCHEMES = "http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "srt", "udp", "rtp", "tcp"

_LIKE_A_URL = re.compile(r"[a-z][a-z0-9+.-]+:/|://|:.*@", re.IGNORECASE)


class Address:
    """As text it shows the scheme, host and port alone. `url` and `headers` are only for connecting."""

    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self.url = url
        self.listens = bool(re.search(r"^(udp|rtp):|[?&](mode=listener|listen)\b", url, re.IGNORECASE))
        if url == STANDARD_INPUT:
            self.scheme, self.name, self._shown = "pipe", "stdin", "standard input"
            self.headers = self._checked(headers)
            return
        try:
            parts = urlsplit(url)
            host, port = parts.hostname or "", parts.port
        except ValueError:  # Its text would quote the URL.
            raise CastlineError(
                "the URL's host or port is not valid; correct it, and percent-encode any / ? # in a password"
            ) from None
        if parts.scheme not in SCHEMES or not parts.netloc:
            raise CastlineError(f"it is neither a file nor a feed's URL; start it with {'://, '.join(SCHEMES)}://")
        self.scheme = parts.scheme
        self.url = self.scheme + url.strip()[len(self.scheme) :]
        if url.count("@") > parts.netloc.count("@"):  # What passes for the host may be a part of a password.
            host, port = "feed", None
        self._shown = f"{self.scheme}://{host}{f':{port}' if port else ''}"
        # Feeds of one host differ in their paths, but a path may hold a stream key. A few bits give none away.
        digest = hashlib.sha256(f"{self._shown}{parts.path.rpartition('@')[2]}".encode(errors="replace")).hexdigest()
        self.name = f"{host[:100] or self.scheme}-{digest[:6]}"
        self.headers = self._checked(headers)

    def _checked(self, headers: Mapping[str, str] | None) -> dict[str, str]:
        try:
            return checked(headers or {}, self.scheme)
        except CastlineError as error:
            raise CastlineError(f"{self}: {error}") from None

    @staticmethod
    def is_meant_by(text: str) -> bool:
        """Mistyped URLs count, so that no "no such file" repeats their passwords."""
        return text == STANDARD_INPUT or (bool(_LIKE_A_URL.search(text)) and not is_file(text))

    def __repr__(self) -> str:
        return self._shown


def is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # Too long for a file's name.
        return False
