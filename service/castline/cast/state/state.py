"""A cast's tables, which outlast a restart, and the indexes that are rebuilt from them."""

from collections import defaultdict
from collections.abc import Mapping
from operator import attrgetter
from typing import Any

from castline.cast.state.ledger import Ledger
from castline.cast.state.records import (
    Appearance,
    Header,
    Notes,
    PastCorrection,
    Person,
    Separation,
    Stream,
    Successor,
    TrackRecord,
    WaitingLinks,
)
from castline.cast.state.search import PeopleIndex
from castline.cast.state.window import Window
from castline.likeness.calibration import Calibration, untaught
from castline.likeness.evidence import mean_quality
from castline.likeness.scale import Scale
from castline.settings import Settings
from castline.tables import Table

ONLY = 0
"""The key in a table of one record."""


class State:
    def __init__(self, saved: Mapping[bytes, bytes], settings: Settings) -> None:
        self.settings = settings
        self.headers = Table(b"h", int, Header)
        self.calibrations = Table(b"c", int, Calibration)
        self.streams = Table(b"s", str, Stream)
        self.shots = Table(b"x", int, bytes)
        self.tracks = Table(b"t", str, TrackRecord)
        self.appearances = Table(b"a", int, Appearance)
        self.people = Table(b"p", int, Person)
        self.successors = Table(b"m", int, Successor)
        self.separations = Table(b"r", tuple[int, int], Separation)
        self.waiting = Table(b"w", str, WaitingLinks)
        self.notes = Table(b"f", int, Notes)
        self.corrections = Table(b"d", str, PastCorrection)
        self._tables: dict[bytes, Table[Any, Any]] = {t.prefix: t for t in vars(self).values() if isinstance(t, Table)}
        for key, record in saved.items():
            self._tables[key[:1]].load(key[1:], record)
        self.header = self.headers.setdefault(ONLY, Header())
        if not self.calibrations:
            self.calibrations.add(ONLY, untaught("", 0, settings.tuning))
        self.scale = Scale(self.calibrations[ONLY], settings.tuning, settings.strictness)

        self.ledger = Ledger(self.shots.values(), self.tracks.values())
        self.people_index = PeopleIndex(self.people, settings.tuning.search)
        self.windows: defaultdict[str, Window] = defaultdict(Window)
        self.members: defaultdict[int, set[int]] = defaultdict(set)
        """Each person's appearances in the windows."""
        for appearance in sorted(self.appearances.values(), key=attrgetter("sighting")):
            if appearance.quality < 0:
                self.appearances.change(appearance.id, quality=mean_quality(appearance.evidence))
            self.windows[appearance.stream].put(appearance)
            self.members[appearance.person].add(appearance.id)
        for person, notes in self.notes.items():
            if notes.description.watched and notes.watched_after is None:
                self.notes.change(person, watched_after=self.header.tracks)
        self.separated: defaultdict[int, set[int]] = defaultdict(set)
        """For each person, those with whom they have a separation."""
        for first, second in self.separations:
            self.separated[first].add(second)
            self.separated[second].add(first)

    def calibrate(self, calibration: Calibration) -> None:
        self.calibrations.add(ONLY, calibration)
        self.scale = Scale(calibration, self.settings.tuning, self.settings.strictness)

    def take_changes(self) -> dict[bytes, bytes | None]:
        return {key: record for table in self._tables.values() for key, record in table.take_changes()}

    @property
    def record_count(self) -> int:
        return sum(map(len, self._tables.values()))
