"""Keeps a command from writing one format under the suffix of another."""

import re
from collections.abc import Sequence
from pathlib import Path

from castline.errors import CastlineError

_FORMAT_LIKE = re.compile(r"[a-z][a-z0-9]{0,7}")
_BINARY = "xlsx", "parquet"


def format_of(out: Path | None, offered: Sequence[str], asked: str | None = None) -> str | None:
    """The format that the suffix or --format names. None if neither does, as with `report` or `report.2026-03`."""
    suffix = out.suffix[1:].lower() if out else ""
    if not _FORMAT_LIKE.fullmatch(suffix) or suffix == "tmp" or (suffix == "txt" and asked not in _BINARY):
        return asked
    if asked not in (None, suffix):
        raise CastlineError(f"{out}: the name says {suffix}, and --format says {asked}; change one of them")
    if suffix not in offered:
        endings = " or ".join(f".{each}" for each in offered)
        raise CastlineError(f"{out}: this command does not write .{suffix} files; end the name with {endings}")
    return suffix
