"""A cast as the rules and steps see it: always current, and with no way to change it."""

from collections.abc import Iterable, Iterator, Mapping, Set, ValuesView

import numpy as np

from castline.cast.state.records import (
    NOBODY,
    UNDESCRIBED,
    Appearance,
    Description,
    Notes,
    PastCorrection,
    Person,
    Separation,
    Stream,
    TrackRecord,
    WaitingLinks,
)
from castline.cast.state.state import ONLY, State
from castline.likeness.calibration import Calibration
from castline.likeness.evidence import Array
from castline.likeness.scale import Scale


class Cast:
    def __init__(self, state: State) -> None:
        self._state, self._successors = state, state.successors
        self.tuning, self.retention, self.header = state.settings.tuning, state.settings.retention, state.header
        self.streams: Mapping[str, Stream] = state.streams
        self.tracks: Mapping[str, TrackRecord] = state.tracks
        self.appearances: Mapping[int, Appearance] = state.appearances
        self.people: Mapping[int, Person] = state.people
        self.separations: Mapping[tuple[int, int], Separation] = state.separations
        self.waiting: Mapping[str, WaitingLinks] = state.waiting
        self.notes: Mapping[int, Notes] = state.notes
        self.corrections: Mapping[str, PastCorrection] = state.corrections
        self.has_shot, self.pieces = state.ledger.has_shot, state.ledger.pieces
        self.tracks_within, self.past_horizon = state.ledger.within, state.ledger.oldest

    @property
    def scale(self) -> Scale:
        return self._state.scale

    @property
    def calibration(self) -> Calibration:
        return self._state.calibrations[ONLY]

    @property
    def dimension(self) -> int:
        """Zero until the first face."""
        return int(self.calibration.centre.shape[1])

    @property
    def crowding(self) -> float:
        return self._state.scale.crowding(len(self.people))

    def resolve(self, person: int) -> int:
        """Follow an id through merges. An expired person is nobody."""
        while person in self._successors:
            person = self._successors[person].person
        return person if person in self.people else NOBODY

    def lineage(self, person: int) -> Iterator[int]:
        """The ids that `resolve` passes through."""
        while person in self._successors:
            yield person
            person = self._successors[person].person

    def person_of(self, track: TrackRecord) -> int:
        appearance = self.appearances.get(track.appearance)
        return appearance.person if appearance else self.resolve(track.person)

    def remembers(self, track_number: int) -> bool:
        """Whether the track that came as this one is within the horizon."""
        return track_number > self.header.tracks - len(self.tracks)

    def description(self, person: int) -> Description:
        return self.notes[person].description if person in self.notes else UNDESCRIBED

    def separated_from(self, person: int) -> Set[int]:
        return self._state.separated.get(person, frozenset())

    def members(self, *people: int) -> list[Appearance]:
        """The people's appearances in the windows."""
        return [self.appearances[key] for person in people for key in sorted(self._state.members.get(person, ()))]

    def window(self, stream: str) -> ValuesView[Appearance]:
        """From the longest unseen to the newest."""
        return self._state.windows[stream].appearances.values()

    def latest(self, stream: str, count: int) -> list[Appearance]:
        """The newest of a window, the newest first."""
        return self._state.windows[stream].latest(count)

    def evidence_of(self, people: Iterable[int]) -> Array:
        rows = [self.people[person].evidence for person in people]
        return np.array(rows, np.float32).reshape(-1, self.dimension + 2)

    def face_of(self, appearance: Appearance) -> Array:
        return self._state.windows[appearance.stream].faces(self.scale).get(appearance.id)

    def nearest_appearances(self, appearance: Appearance, count: int, above: float) -> list[tuple[float, int]]:
        """Similarities and ids from its window, best first. It is among them itself."""
        faces = self._state.windows[appearance.stream].faces(self._state.scale)
        return faces.nearest(faces.get(appearance.id), count, above)

    def nearest_people(self, face: Array, count: int, match: float, enough: float) -> dict[int, float]:
        """The similarities of people who match at least so well. A recent one who matches well `enough` will do."""
        scale = self._state.scale
        return self._state.people_index.nearest(scale, face, count, scale.level(match), scale.level(enough))

    def similarity_to(self, person: int, face: Array) -> float:
        return self._state.people_index.similarity(self._state.scale, person, face)

    def looks_of(self, person: int) -> Array:
        return self._state.people_index.looks(self._state.scale, person)

    def resemblance_to(self, person: int, face: Array) -> float:
        """The face's similarity to the closest of the person's looks."""
        return max(self.looks_of(person).dot(face).tolist()) if len(self.people[person].looks) else 0.0
