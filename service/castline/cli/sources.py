"""Which sources a worker has: a list of them, and one replica's share."""

from collections.abc import Sequence
from pathlib import Path

from castline.errors import CastlineError


def listed_sources(path: Path | None) -> list[str]:
    """A file's lines, less blank ones and those that start with `#`."""
    try:
        lines = path.read_text("utf-8-sig").splitlines() if path else []
    except OSError as error:
        raise CastlineError(f"{path}: {error.strerror}; give --sources a readable file") from error
    except UnicodeError:
        raise CastlineError(f"{path}: is not UTF-8; save it as that") from None
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def share_of(sources: Sequence[str], replica: int, replicas: int) -> list[str]:
    """Every source goes to exactly one replica, and adding one at the end moves no other."""
    if not sources:
        raise CastlineError("there is no source; name some, or list them in a file for --sources")
    if replica >= replicas:
        raise CastlineError(f"there is no replica {replica} among {replicas}; count from 0, or raise --replicas")
    return list(dict.fromkeys(sources))[replica::replicas]
