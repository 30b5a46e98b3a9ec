"""One stream's recent appearances: the faces that can still change person."""

from collections import OrderedDict

import numpy as np

from castline.cast.calibration import Calibration
from castline.cast.evidence import Array
from castline.cast.index import Rows
from castline.cast.records import Appearance


class Window:
    def __init__(self, calibration: Calibration, dimension: int) -> None:
        self.appearances: OrderedDict[int, Appearance] = OrderedDict()
        """From the longest unseen to the newest."""
        self._calibration = calibration
        self._faces = Rows(dimension)
        self._version = calibration.version
        self._stale: set[int] = set()

    def put(self, appearance: Appearance) -> None:
        self.appearances[appearance.id] = appearance
        self.appearances.move_to_end(appearance.id)
        self.changed(appearance)

    def changed(self, appearance: Appearance) -> None:
        self._stale.add(appearance.id)

    def remove(self, appearance: Appearance) -> None:
        del self.appearances[appearance.id]
        self._faces.discard(appearance.id)
        self._stale.discard(appearance.id)

    def face_of(self, appearance: Appearance) -> Array:
        self._refresh()
        return self._faces.get(appearance.id)

    def nearest(self, face: Array, count: int, above: float) -> list[tuple[float, Appearance]]:
        self._refresh()
        return [(similarity, self.appearances[key]) for similarity, key in self._faces.nearest(face, count, above)]

    def _refresh(self) -> None:
        if self._version != self._calibration.version:
            self._version = self._calibration.version
            self._stale.update(self.appearances)
        if self._stale:
            faces = self._calibration.project(np.array([self.appearances[key].evidence for key in self._stale]))
            for key, face in zip(self._stale, faces, strict=True):
                self._faces.put(key, face)
            self._stale.clear()
