"""The ids of a source's shots and tracks. They start with its fingerprint, so a stored track tells its origin."""

import re

_TRACK = re.compile(r"([0-9a-f]{16})-\d+-\d+")


def shot_id(fingerprint: str, start: float) -> str:
    return f"{fingerprint}-{round(start * 1000)}"


def track_id(shot: str, number: int) -> str:
    return f"{shot}-{number}"


def fingerprint_in(track: str) -> str | None:
    """None for a track that another program made."""
    match = _TRACK.fullmatch(track)
    return match[1] if match else None
