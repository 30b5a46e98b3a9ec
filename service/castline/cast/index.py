"""Finds the people nearest to a face: exactly among the recently seen, and through HNSW among the rest."""

from collections import OrderedDict
from collections.abc import Sequence

import hnswlib
import numpy as np

from castline.cast.evidence import Array

EXACT_PEOPLE = 1024
"""A cast of up to this many people is searched exactly."""
SPILL_AT_ONCE = 4
"""The graph takes so many people a shot, so that one restored cast builds it while it serves."""
GRAPH_DEGREE, GRAPH_BUILD_EFFORT, GRAPH_SEARCH_EFFORT = 24, 48, 64


class Rows:
    """Vectors by key, searched exactly. No answer depends on the order in which they were put."""

    def __init__(self, dimension: int) -> None:
        self._keys: list[int] = []
        self._slots: dict[int, int] = {}
        self._vectors = np.empty((16, dimension), np.float32)

    def put(self, key: int, vector: Array) -> None:
        slot = self._slots.setdefault(key, len(self._keys))
        if slot == len(self._keys):
            self._keys.append(key)
            if slot == len(self._vectors):
                self._vectors = np.concatenate([self._vectors, self._vectors])
        self._vectors[slot] = vector

    def get(self, key: int) -> Array:
        vector: Array = self._vectors[self._slots[key]]
        return vector

    def discard(self, key: int) -> None:
        if (slot := self._slots.pop(key, None)) is None:
            return
        last = self._keys.pop()
        if last != key:
            self._keys[slot], self._slots[last] = last, slot
            self._vectors[slot] = self._vectors[len(self._keys)]

    def nearest(self, vector: Array, count: int, above: float) -> list[tuple[float, int]]:
        """Up to `count` similarities over `above`, with their keys, best first."""
        similarities = np.vecdot(self._vectors[: len(self._keys)], vector)  # Row by row, unlike `@`.
        slots = (similarities > above).nonzero()[0]
        if not len(slots):
            return []
        found = similarities[slots]
        if len(slots) > 4 * count:
            best = found >= np.partition(found, -count)[-count]
            slots, found = slots[best], found[best]
        keys = [self._keys[slot] for slot in slots.tolist()]
        return sorted(zip(found.tolist(), keys, strict=True), reverse=True)[:count]


class Graph:
    """Vectors by key, searched through HNSW."""

    def __init__(self, dimension: int) -> None:
        self._index = hnswlib.Index("cosine", dimension)
        self._index.init_index(1024, M=GRAPH_DEGREE, ef_construction=GRAPH_BUILD_EFFORT, random_seed=0)
        self._index.set_ef(GRAPH_SEARCH_EFFORT)
        self._index.set_num_threads(1)
        self._keys: list[int | None] = []
        self._labels: dict[int, int] = {}
        self._free: list[int] = []

    def put(self, key: int, vector: Array) -> None:
        if key not in self._labels:
            if not self._free:
                self._free.append(len(self._keys))
                self._keys.append(None)
            self._labels[key] = self._free.pop()
        if len(self._keys) > self._index.max_elements:
            self._index.resize_index(2 * self._index.max_elements)
        self._keys[self._labels[key]] = key
        self._index.add_items(vector, self._labels[key])

    def discard(self, key: int) -> None:
        # The node stays until its label is reused: hnswlib's own deletion can leave a query with too few answers.
        if (label := self._labels.pop(key, None)) is not None:
            self._keys[label] = None
            self._free.append(label)

    def nearest(self, vector: Array, count: int) -> list[int]:
        try:
            labels, _ = self._index.knn_query(vector, min(count, len(self._keys)))
        except RuntimeError:  # Duplicates can cut off a part of the graph that has fewer nodes than were asked for.
            labels, _ = self._index.knn_query(vector, 1)
        return [key for label in labels[0].tolist() if (key := self._keys[label]) is not None]


class PeopleIndex:
    """A person is in the exact part from each sighting until `EXACT_PEOPLE` others have been seen since."""

    def __init__(self, dimension: int) -> None:
        self._dimension = dimension
        self._exact = Rows(dimension)
        self.recent: OrderedDict[int, None] = OrderedDict()
        self._graph: Graph | None = None

    def put(self, people: Sequence[int], faces: Array) -> None:
        for person, face in zip(people, faces, strict=True):
            self._exact.put(person, face)
            self.recent[person] = None
            self.recent.move_to_end(person)

    def discard(self, person: int) -> None:
        self._exact.discard(person)
        self.recent.pop(person, None)
        if self._graph:
            self._graph.discard(person)

    def spill(self) -> None:
        for _ in range(min(len(self.recent) - EXACT_PEOPLE, SPILL_AT_ONCE)):
            person, _ = self.recent.popitem(last=False)
            self._graph = self._graph or Graph(self._dimension)
            self._graph.put(person, self._exact.get(person))
            self._exact.discard(person)

    def nearest(self, face: Array, count: int, above: float, enough: float) -> list[int]:
        """People near the face. The graph is not asked when a recent person is as similar as `enough`."""
        found = self._exact.nearest(face, count, above)
        people = [person for _, person in found]
        if self._graph and not (found and found[0][0] >= enough):
            people += [person for person in self._graph.nearest(face, count) if person not in self.recent]
        return people
