"""Shortlists the faces that are closest to a given one, among hundreds of thousands, in about a millisecond.

A face is kept as 512 bits: on which side of each of 512 fixed planes it lies. Close faces differ in few bits. Every
search reads all of them, so unlike a graph's, its answer does not depend on the order in which they were added.
"""

from collections.abc import Callable, Sequence
from functools import cache
from hashlib import shake_128
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from castline.likeness.evidence import Array, project

BITS = 512
_WORDS = BITS // 64
_AT_ONCE = 4096


class Index:
    """`row_of` gives the evidence of a key. It is asked only when a search needs it."""

    def __init__(self, centre: Array, row_of: Callable[[str], Array]) -> None:
        self._centre, self._row_of = centre, row_of
        self._keys: list[str] = []
        self._places: dict[str, int] = {}
        self._codes = np.zeros((_WORDS, 64), np.uint64)
        self._waiting: set[str] = set()

    def put(self, key: str) -> None:
        """The key is new, or its evidence has changed."""
        self.drop(key)
        self._waiting.add(key)

    def drop(self, key: str) -> None:
        self._waiting.discard(key)
        if (place := self._places.pop(key, None)) is None:
            return
        last = self._keys.pop()
        if last != key:
            self._keys[place], self._places[last] = last, place
            self._codes[:, place] = self._codes[:, len(self._keys)]
        self._codes[:, len(self._keys)] = 0

    def recentre(self, centre: Array) -> None:
        if not np.array_equal(centre, self._centre):
            self._waiting.update(self._keys)
            self._centre, self._keys, self._places = centre, [], {}
            self._codes.fill(0)

    def closest(self, row: Array, count: int, is_wanted: Callable[[str], bool] | None = None) -> list[str]:
        """So many keys, in alphabetical order. Of equally close ones, the first in that order are taken."""
        if len(self._keys) + len(self._waiting) <= count:
            return sorted(filter(is_wanted, (*self._keys, *self._waiting)))
        distances, keys = self._distances(row), self._keys
        if is_wanted is None:
            # The least distance in each of `count` stretches: at least so many are no further than the largest.
            bound = np.minimum.reduceat(distances, np.arange(count) * (len(keys) // count)).max()
            near = np.flatnonzero(distances <= bound)
            near = near[distances[near] <= np.partition(distances[near], count - 1)[count - 1]]
            ranked = sorted(zip(distances[near].tolist(), map(keys.__getitem__, near.tolist()), strict=True))
            return sorted(key for _, key in ranked[:count])
        found, order = [], np.argsort(distances, kind="stable")
        for _, places in groupby(order.tolist(), distances.tolist().__getitem__):
            found += sorted(filter(is_wanted, map(keys.__getitem__, places)))
            if len(found) >= count:
                break
        return sorted(found[:count])

    def catch_up(self) -> None:
        """Encode the keys that wait."""
        waiting, self._waiting = list(self._waiting), set()
        if (needed := len(self._keys) + len(waiting)) > self._codes.shape[1]:
            self._codes = np.pad(self._codes, ((0, 0), (0, needed + needed // 4 - self._codes.shape[1])))
        for start in range(0, len(waiting), _AT_ONCE):
            keys, first = waiting[start : start + _AT_ONCE], len(self._keys)
            self._codes[:, first : first + len(keys)] = self._encoded([self._row_of(key) for key in keys]).T
            self._places.update(zip(keys, range(first, first + len(keys)), strict=True))
            self._keys += keys

    def _distances(self, row: Array) -> NDArray[np.uint16]:
        self.catch_up()
        distances = np.zeros(len(self._keys), np.uint16)
        for words, word in zip(self._codes[:, : len(self._keys)], self._encoded([row])[0], strict=True):
            distances += np.bitwise_count(words ^ word)
        return distances

    def _encoded(self, rows: Sequence[Array]) -> NDArray[np.uint64]:
        """Faces are rounded and the planes hold only ±1, so the products are exact, and the same in any batch."""
        faces = project(np.array(rows), self._centre)
        return np.packbits(faces @ _planes(faces.shape[1]) > 0, axis=1).view(np.uint64)


@cache
def _planes(dimension: int) -> Array:
    """Blocks of a Hadamard matrix, each with other signs. Planes at right angles tell more than random ones."""
    block = min(1 << (dimension - 1).bit_length(), BITS)
    axis, plane = np.ogrid[:dimension, :BITS]
    flips = np.frombuffer(shake_128(b"castline").digest(dimension * BITS // block), np.uint8).reshape(dimension, -1)
    is_negative = (np.bitwise_count(axis & (plane % block)) ^ flips.repeat(block, axis=1)) & 1
    return np.asarray(np.where(is_negative, -1, 1), np.float32)
