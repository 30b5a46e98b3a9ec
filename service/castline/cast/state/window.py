"""One stream's recent appearances: the faces that can still change person."""

from collections import OrderedDict
from itertools import islice

from castline.cast.state.records import Appearance
from castline.cast.state.search import Rows
from castline.likeness.scale import Scale


class Window:
    def __init__(self) -> None:
        self.appearances: OrderedDict[int, Appearance] = OrderedDict()
        """From the longest unseen to the newest."""
        self._faces = Rows()
        self._scale: Scale | None = None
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

    def latest(self, count: int) -> list[Appearance]:
        return list(islice(reversed(self.appearances.values()), count))

    def faces(self, scale: Scale) -> Rows:
        """Each appearance's face. They are projected when they are asked for, many at once."""
        if scale is not self._scale:
            self._scale = scale
            self._stale.update(self.appearances)
        if self._stale:
            self._faces.put(scale, {key: self.appearances[key].evidence for key in self._stale})
            self._stale.clear()
        return self._faces
