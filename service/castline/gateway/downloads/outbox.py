"""Lets a library that writes to a file feed a response instead."""

import io
from typing import Any


class Outbox(io.RawIOBase):
    """It cannot seek, so each byte is written once."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._parts.append(bytes(content))
        return len(content)

    def taken(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)
