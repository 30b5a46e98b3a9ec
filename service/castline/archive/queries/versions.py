"""Says which state of a person or an identity an answer shows, so that a correction can insist on it."""

from hashlib import blake2b


def version_of(said: object, absorbed: object) -> str:
    """From what analysts have said and done, and from whom the engine has merged into them as they aired.

    Each gateway must give the same, so neither may hold a key of the tables.
    """
    return ".".join(blake2b(repr(facts).encode(), digest_size=6).hexdigest() for facts in (said, absorbed))


def is_outdated(seen: str, now: str, *, to_erase: bool) -> bool:
    """The engine's own merges matter only to an erasure, which would take the others along for good."""
    return seen != now if to_erase else seen.partition(".")[0] != now.partition(".")[0]
