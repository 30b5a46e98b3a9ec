"""Answers with the range of bytes that a player asks for. Starlette does that only for a file on disk."""

import re
from collections.abc import Mapping

from fastapi import HTTPException, Request, Response

_ONE_RANGE = re.compile(r"bytes=(\d{1,18})-(\d{0,18})|bytes=-(\d{1,18})", re.ASCII | re.IGNORECASE)


def asks_for_more(request: Request) -> bool:
    """Whether it asks for a range that leaves out the start."""
    asked = _ONE_RANGE.fullmatch(request.headers.get("range", ""))
    return bool(asked and (asked[3] or int(asked[1])))


def ranged(request: Request, content: bytes, tag: str, headers: Mapping[str, str]) -> Response:
    """All of it for several ranges, a malformed one, or one of another version, as RFC 9110 allows."""
    size, headers = len(content), {**headers, "Accept-Ranges": "bytes", "ETag": f'"{tag}"'}
    asked = _ONE_RANGE.fullmatch(request.headers.get("range", ""))
    if not asked or request.headers.get("if-range", headers["ETag"]) != headers["ETag"]:
        return Response(content, headers=headers)
    first = max(0, size - int(asked[3])) if asked[3] else int(asked[1])
    last = min(int(asked[2] or size), size - 1)
    if first > last:
        refusal = f"that range is not within the {size} bytes that there are; ask for one that is"
        raise HTTPException(416, refusal, {"Content-Range": f"bytes */{size}"})
    return Response(
        memoryview(content)[first : last + 1], 206, {**headers, "Content-Range": f"bytes {first}-{last}/{size}"}
    )
