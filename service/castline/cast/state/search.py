"""Finds the people nearest to a face: exactly among the recently seen, and through HNSW among the rest."""

from collections import OrderedDict
from collections.abc import Mapping

import hnswlib
import numpy as np

from castline.cast.state.records import Person
from castline.likeness.evidence import Array
from castline.likeness.scale import Scale
from castline.tuning import Search


class Rows:
    """Vectors by key, searched exactly. No answer depends on the order in which they were put."""

    def __init__(self) -> None:
        self._keys: list[int] = []
        self._slots: dict[int, int] = {}
        self._vectors = np.empty((0, 0), np.float32)

    def put(self, key: int, vector: Array) -> None:
        slot = self._slots.setdefault(key, len(self._keys))
        if slot == len(self._keys):
            self._keys.append(key)
            if slot == len(self._vectors):
                self._vectors = np.resize(self._vectors, (2 * slot + 16, len(vector)))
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
        if not self._keys:
            return []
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

    def __init__(self, dimension: int, search: Search) -> None:
        self._index = hnswlib.Index("cosine", dimension)
        self._index.init_index(1024, M=search.degree, ef_construction=search.build_effort, random_seed=0)
        self._index.set_ef(search.effort)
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
    """A person is in the exact part from each sighting until `exact_people` others have been seen since."""

    def __init__(self, people: Mapping[int, Person], search: Search) -> None:
        self._people, self._search = people, search
        self._exact = Rows()
        self._recent: OrderedDict[int, None] = OrderedDict()
        self._graph: Graph | None = None
        self._scale: Scale | None = None
        self._stale = dict.fromkeys(sorted(people, key=lambda key: people[key].last_seen))

    def changed(self, person: int) -> None:
        self._stale[person] = None

    def discard(self, person: int) -> None:
        self._stale.pop(person, None)
        self._exact.discard(person)
        self._recent.pop(person, None)
        if self._graph:
            self._graph.discard(person)

    def spill(self) -> None:
        for _ in range(min(len(self._recent) - self._search.exact_people, self._search.spill_at_once)):
            person, _ = self._recent.popitem(last=False)
            face = self._exact.get(person)
            self._graph = self._graph or Graph(len(face), self._search)
            self._graph.put(person, face)
            self._exact.discard(person)

    def nearest(self, scale: Scale, face: Array, count: int, above: float, enough: float) -> list[int]:
        """People near the face. The graph is not asked when a recent person is as similar as `enough`."""
        self._refresh(scale)
        found = self._exact.nearest(face, count, above)
        people = [person for _, person in found]
        if self._graph and not (found and found[0][0] >= enough):
            people += [person for person in self._graph.nearest(face, count) if person not in self._recent]
        return people

    def _refresh(self, scale: Scale) -> None:
        if scale is not self._scale:
            self._scale, self._stale = scale, self._recent | self._stale
        if not self._stale:
            return
        stale, self._stale = [self._people[key] for key in self._stale], {}
        for person in stale:
            if not person.appearances:
                self.discard(person.id)
        if seen := [person for person in stale if person.appearances]:
            faces = scale.project(np.array([person.evidence for person in seen], np.float32))
            for person, face in zip(seen, faces, strict=True):
                self._exact.put(person.id, face)
                self._recent[person.id] = None
                self._recent.move_to_end(person.id)
