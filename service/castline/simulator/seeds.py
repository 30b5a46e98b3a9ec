"""Derives every random choice from names, so that nothing has to be remembered to repeat it."""

import hashlib


def seed_of(*parts: object) -> int:
    """A 64-bit seed that, unlike `hash`, is the same in every process."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest())
