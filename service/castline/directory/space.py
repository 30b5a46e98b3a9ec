"""Finds the identities whose faces are closest to some evidence. Each model has a space of its own."""

from collections.abc import Mapping, Sequence

import numpy as np

from castline.directory.records import Member, Record
from castline.likeness.evidence import QUALITY, Array
from castline.tables import Table
from castline.tuning import Tuning


class Calibration(Record, frozen=True):
    """What the directory has learnt of one model."""


class Spaces:
    def __init__(self, calibrations: Table[str, Calibration], tuning: Tuning) -> None:
        self._rows: dict[tuple[str, int], dict[str, Array]] = {}

    def load(self, identities: Mapping[str, Sequence[Member]]) -> None:
        """`put` many at once, and take up stored calibrations. A restore calls it, and so does each search of a
        gateway, with what has changed since its last one. It must write to no table."""
        for identity, members in identities.items():
            self.put(identity, members)

    def put(self, identity: str, members: Sequence[Member]) -> None:
        """These are now the identity's members who have evidence. With none, it is gone. It is called often."""
        for rows in self._rows.values():
            rows.pop(identity, None)
        for member in members:
            assert member.evidence is not None
            rows = self._rows.setdefault((member.model, member.evidence.shape[1]), {})
            rows[identity] = rows.get(identity, 0) + member.evidence[0]

    def closest(self, model: str, row: Array, limit: int) -> list[str]:
        rows = self._rows.get((model, len(row)), {})
        if not rows:
            return []
        sums, names = np.array(list(rows.values()))[:, :QUALITY], list(rows)
        order = np.argsort(-(sums @ row[:QUALITY]) / np.linalg.norm(sums, axis=1))
        return [names[index] for index in order[:limit]]
