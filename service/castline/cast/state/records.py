"""What the engine remembers. Records name each other by id, so that each can be stored on its own.

Their fields are stored by position: a new one goes last, with a default, or the state's format version changes.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from castline.likeness.evidence import Array

NOBODY = 0
"""The person of a face that is not placed."""
RETIRED = 0
"""The appearance of a track that has left the window."""


class Record(Struct, array_like=True, gc=False, frozen=True):
    """Frozen, so that it changes only through its table, which then knows to store it."""


class TrackRecord(Record, frozen=True):
    id: str
    number: int
    stream: str
    start: float
    end: float
    quality: float | None
    label: str
    """The public id of its appearance."""
    appearance: int
    person: int = NOBODY
    """Set when it retires. Until then its appearance knows."""
    still: bool = False
    confidence: float | None = None
    """Set when it retires, like `person`."""


class CannotLink(Record, frozen=True):
    tracks: tuple[str, str]
    listed: bool
    clear: bool
    """Both faces are good enough to tell whether they are one person shown twice."""


class Appearance(Record, frozen=True):
    """Must-linked tracks in the window. They have one person, and count as one piece of evidence."""

    id: int
    stream: str
    tracks: list[str]
    pieces: Array
    evidence: Array
    end: float
    seconds: float
    """Time on screen, as it counts towards being listed."""
    sighting: int = 0
    """Counts up each time that an appearance starts or grows, and so orders the window."""
    clock: float = 0.0
    person: int = NOBODY
    pinned: bool = False
    """It continues a retired track, or matches a look that an analyst merged in, so it stays with that person."""
    novelty: float = 1.0
    """Near zero for frames that were seen before, as in an advert."""
    apart: dict[int, list[CannotLink]] = {}
    """Cannot-links to other appearances in a window."""
    apart_from_people: dict[int, list[CannotLink]] = {}
    """Cannot-links to retired tracks, by their person."""
    quality: float = -1.0
    """That of its evidence. Older stored state has none, and gets it on loading."""
    shown: float = 0.0
    """Time on screen, whatever the quality."""
    cues: dict[str, Array] = {}
    """The sums of its tracks' clothes and hair. They go when it leaves the window."""
    confidence: float | None = None
    """As last published."""


class CrowdSpan(Record, frozen=True, order=True):
    """A person was on screen in a crowd."""

    stream: str
    start: float
    end: float
    oldest_track: int
    """Its number tells whether all of the span's tracks are still within the horizon."""


class Portrayal(Record, frozen=True):
    """What the directory was last told of a person."""

    evidence: Array
    apart: list[int]
    listed: bool
    name: str | None
    watched: bool
    withdrawn: bool = False
    role: str | None = None


class Person(Record, frozen=True):
    id: int
    evidence: NDArray[np.float64]
    """The sum over all appearances. Double precision, since it is added to and taken from for months."""
    looks: Array
    last_seen: float
    appearances: int = 0
    seconds: float = 0.0
    listed: bool = False
    crowds: list[CrowdSpan] = []
    portrayal: Portrayal | None = None
    changed_at: int = 0
    """The cast's `seq` when a merge or a correction last changed who they are."""


class Successor(Record, frozen=True):
    """Whom a merged id stands for."""

    person: int
    since: int
    """How many tracks had arrived at the merge, or when a correction was last found to need it."""


class Separation(Record, frozen=True):
    """What keeps two people apart: the cannot-links between their retired tracks, and analysts' word."""

    links: list[CannotLink]
    firm: bool = False
    """No likeness can overrule it, so the links themselves are no longer kept."""
    corrections: list[str] = []
    """Those in which an analyst told the two apart."""
    unmerged: bool = False
    """Their merge was undone. That does not say that they differ, but the engine leaves it to an analyst."""


class Description(Record, frozen=True):
    """What analysts have said of a person."""

    name: str | None = None
    hidden: bool = False
    not_a_face: bool = False
    watched: bool = False
    role: str | None = None
    """The line that the picture printed with the name."""
    automatic: bool = False
    """No analyst gave the name."""

    def trait(self, name: str) -> dict[str, object]:
        """One field, with those that go with it."""
        return {field: getattr(self, field) for field in (("name", "role", "automatic") if name == "name" else (name,))}


UNDESCRIBED = Description()


class Announcements(Record, frozen=True):
    """What has been announced of a watched person in one stream."""

    tracks: list[str] = []
    """Those of the latest `spotted` updates."""
    forgotten_until: float | None = None
    """The end of the latest visit that is no longer kept."""


class Notes(Record, frozen=True):
    """What analysts have added to a person. Only those whom a correction has been about have any."""

    description: Description = UNDESCRIBED
    photos: dict[str, Array] = {}
    """The evidence of each enrolled photo. It counts as an appearance."""
    mentions: dict[int, str] = {}
    """Each name that was published for them, by the update's `seq`, so that it can be erased."""
    on_air_until: dict[str, float] = {}
    """By stream. Only older stored state has any, and each becomes one of the `visits`."""
    joined: bool = False
    """An analyst merged them, so their looks may lie further apart than a re-partition would allow."""
    visits: dict[str, list[tuple[float, float]]] = {}
    """When they were lately on air while watched, by stream. The one that grew last comes last."""
    watched_after: int | None = None
    """How many tracks had arrived when the watch began. Older stored state has none, and gets it on loading."""
    announced: dict[str, Announcements] = {}
    """By stream."""


class PastCorrection(Record, frozen=True):
    """A correction that was handled, with what it takes to undo it."""

    number: int
    action: str
    person: int = NOBODY
    others: list[int] = []
    described_before: list[Description] = []
    """Of the person, and after a merge of the heir too."""
    photos: list[str] = []
    lifted: Separation | None = None
    stands: bool = False
    """It took effect, and has not been undone."""
    founded: list[int] | None = None
    """After a move, those of the others who are new. Older stored state has none."""
    joined: list[int] = []
    """Those of a merge's two whose notes said so before it."""
    was_listed: bool = False
    """The person who was merged away had the screen time for it, or had been granted that."""
    digest: str | None = None
    """Of a rejected name."""
    repeats: str | None = None
    """It changed nothing, since this correction had done the same."""

    @property
    def people(self) -> list[int]:
        return [self.person, *self.others]


class WaitingLinks(Record, frozen=True):
    """Listed links that wait for one track to arrive."""

    since: int
    until: float
    must: list[tuple[str, str]] = []
    cannot: list[tuple[str, str]] = []


class Period(Record, frozen=True):
    """A stretch of one clock in which shots arrive: the present, or a backlog."""

    watermark: float
    since: float
    """It has been watched without a gap from here to its watermark."""
    balance: float = 0.0
    """How far its time is ahead of what has been counted. Below zero, another period has counted that much more."""
    trust: float = 0.0
    """Grows as it moves while no later period does. From 1 it is taken for the present."""


class Stream(Record, frozen=True):
    watermark: float
    clock: float
    partitioned_at: float
    since: float
    """This and the watermark are those of its latest period."""
    last_seen: float = 0.0
    fresh_tracks: int = 0
    """Tracks since the last re-partition."""
    periods: list[Period] = []
    """The latest first."""
    doubt: float = 0.0
    """How many of the faces placed since then are expected to be wrong."""
    observed: int = 0
    """Its appearances up to this id have been counted for calibration."""
    cue_counts: dict[str, Array] = {}
    """How close each cue has come for one person and for two."""
    latest_break: tuple[float, float] | None = None
    """The signalled advert break that reaches furthest, as far as it has come."""


class Header(Record, frozen=True):
    model: str = ""
    seq: int = 0
    shots: int = 0
    tracks: int = 0
    sightings: int = 0
    people: int = 0
    clock: float = 0.0
    """Seconds watched, on the stream that has watched longest. Retention runs on this."""
    swept_at: float = 0.0
    corrections: int = 0
    periods: list[Period] = []
    """Of all streams' shots together, the latest first."""
    allowance: float = 60.0
    """How far the clock may still run on the time that those show. It starts with room for streams that differ."""
    bulletins: int = 0
    considered: int = 0
    """Everyone up to this id has been considered for a portrait."""
