"""Says which state of a person or an identity an answer shows, so that a correction can insist on it."""

from hashlib import blake2b


def version_of(*facts: object) -> str:
    """Each gateway must give the same, so no fact may be a key of the tables."""
    return blake2b(repr(facts).encode(), digest_size=8).hexdigest()
