"""Finds the people nearest to a face: exactly among the recently seen, and through HNSW among the rest."""

from collections import OrderedDict
from collections.abc import Mapping

import hnswlib
import numpy as np
from numpy.typing import NDArray

from castline.cast.state.records import Person
from castline.likeness.evidence import QUALITY, Array
from castline.likeness.scale import Scale
from castline.tuning import Search


class Rows:
    """Faces by key, searched exactly. No answer depends on the order in which they were put."""

    def __init__(self) -> None:
        self._keys: list[int] = []
        self._slots: dict[int, int] = {}
        self._vectors = np.empty((0, 0), np.float32)

    def put(self, scale: Scale, evidence: Mapping[int, NDArray[np.floating]]) -> None:
        """Keep the face of each row of evidence under its key."""
        for key, row in evidence.items():
            if key not in self._slots:
                if len(self._keys) == len(self._vectors):
                    self._vectors = np.resize(self._vectors, (2 * len(self._keys) + 16, len(row) - 2))
                self._slots[key] = len(self._keys)
                self._keys.append(key)
        if len(evidence) > 2:
            faces = scale.project(np.array(list(evidence.values()), np.float32))
            self._vectors[[self._slots[key] for key in evidence]] = faces
        else:
            for key, row in evidence.items():
                self._vectors[self._slots[key]] = scale.project_one(row.astype(np.float32, copy=False))

    def get(self, key: int) -> Array:
        vector: Array = self._vectors[self._slots[key]]
        return vector

    def __contains__(self, key: int) -> bool:
        return key in self._slots

    def discard(self, key: int) -> None:
        if (slot := self._slots.pop(key, None)) is None:
            return
        last = self._keys.pop()
        if last != key:
            self._keys[slot], self._slots[last] = last, slot
            self._vectors[slot] = self._vectors[len(self._keys)]

    def nearest(self, vector: Array, count: int, above: float) -> list[tuple[float, int]]:
        """Up to `count` similarities over `above`, with their keys, best first."""
        keys = self._keys
        if not keys:
            return []
        similarities = self._vectors[: len(keys)].dot(vector)
        slots = (similarities > above).nonzero()[0]
        found = similarities[slots]
        if len(slots) > 3 * count:
            ranked = found.copy()
            ranked.sort()
            slots = (similarities >= ranked[-count]).nonzero()[0]
            found = similarities[slots]
        return sorted(zip(found.tolist(), map(keys.__getitem__, slots.tolist()), strict=True), reverse=True)[:count]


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
        self._looks: dict[int, tuple[Scale, Array, Array]] = {}
        self._stale = dict.fromkeys(sorted(people, key=lambda key: people[key].last_seen))

    def changed(self, person: int) -> None:
        self._stale[person] = None

    def discard(self, person: int) -> None:
        self._stale.pop(person, None)
        self._looks.pop(person, None)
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
            self._looks.pop(person, None)
            self._exact.discard(person)

    def nearest(self, scale: Scale, face: Array, count: int, above: float, enough: float) -> dict[int, float]:
        """People near the face. The graph is not asked when a recent person is as similar as `enough`."""
        self._refresh(scale)
        found = self._exact.nearest(face, count, above)
        people = {person: similarity for similarity, person in found}
        if not self._graph or (found and found[0][0] >= enough):
            return people
        if away := [person for person in self._graph.nearest(face, count) if person not in self._recent]:
            people.update(zip(away, self._faces_of(scale, away).dot(face).tolist(), strict=True))
        return people

    def similarity(self, scale: Scale, person: int, face: Array) -> float:
        self._refresh(scale)
        own = self._exact.get(person) if person in self._exact else self._faces_of(scale, [person])[0]
        return float(own.dot(face))

    def looks(self, scale: Scale, person: int) -> Array:
        """A person's looks as faces. They are kept for the recently seen, until they or the scale change."""
        looks, kept = self._people[person].looks, self._looks.get(person)
        if kept and kept[0] is scale and kept[1] is looks:
            return kept[2]
        faces = scale.project(looks) if len(looks) else looks[:, :QUALITY]
        if person in self._recent:
            self._looks[person] = scale, looks, faces
        return faces

    def _faces_of(self, scale: Scale, people: list[int]) -> Array:
        return scale.project(np.array([self._people[person].evidence for person in people], np.float32))

    def _refresh(self, scale: Scale) -> None:
        if scale is not self._scale:
            self._scale, self._stale = scale, self._recent | self._stale
        if not self._stale:
            return
        stale, self._stale = self._stale, {}
        seen = [person for person in stale if self._people[person].appearances]
        for person in stale.keys() - seen if len(seen) < len(stale) else ():
            self.discard(person)
        self._exact.put(scale, {person: self._people[person].evidence for person in seen})
        for person in seen:
            self._recent[person] = None
            self._recent.move_to_end(person)
