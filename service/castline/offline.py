"""Clusters a finished recording at once: from shots to arrays and constraints, and on to people."""

from array import array
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from castline.clustering import (
    ContradictionError,
    best_level,
    c1c,
    cluster_into,
    must_link_components,
    overlapping_pairs,
    unit_rows,
)
from castline.errors import CastlineError, MessageError
from castline.messages import Shot

MAX_ON_SCREEN = 1000

_Rows = NDArray[np.intp]


class _Place(NamedTuple):
    row: int
    stream: str
    start: float
    end: float


class People(NamedTuple):
    """Each track's person, numbered from 0 in order of arrival, and what the user should know about that answer."""

    of_track: dict[str, int]
    notes: list[str]


class RecordedCast:
    """The tracks and links of one cast's shots."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: str | None = None
        self._dimension: int | None = None
        self._tracks: dict[str, _Place] = {}
        self._vectors = array("f")
        self._reused_ids: dict[str, None] = {}  # Dictionaries, as sets that keep their order.
        self._must_link: dict[tuple[str, str], None] = {}
        self._cannot_link: dict[tuple[str, str], None] = {}

    def add(self, shot: Shot) -> None:
        """Take in a shot, or raise a `MessageError` and change nothing. What was added before counts once."""
        self._hold_to_one_model(shot)
        new = []
        for track in shot.tracks:
            place = _Place(len(self._tracks), shot.stream, track.start, track.end)
            known = self._tracks.setdefault(track.id, place)
            if known is place:
                new.append(track.embedding)
            elif known[1:] != place[1:]:
                self._reused_ids[track.id] = None
        if new:
            self._vectors.frombytes(unit_rows(np.array(new)).tobytes())
        self._must_link |= dict.fromkeys(shot.must_link)
        self._cannot_link |= dict.fromkeys(shot.cannot_link)

    def cluster(self, count: int | None = None, *, must_links: bool = True, cannot_links: bool = True) -> People:
        """Find `count` people by C1C, or else its best level. With both kinds of link off, this is FINCH."""
        if not self._tracks:
            return People({}, ["no shot holds a face"])
        notes = []
        if self._reused_ids:
            notes.append(
                f"track ids that come again with another stream or span: {len(self._reused_ids)}, such as "
                f"{next(iter(self._reused_ids))!r}; only the first track counts, so give each its own id"
            )
        must_link = self._rows(list(self._must_link) if must_links else [], notes)
        cannot_link = self._rows(list(self._cannot_link) if cannot_links else [], notes)
        if cannot_links:
            cannot_link = np.concatenate([cannot_link, self._inferred_cannot_links(must_link, notes)])

        labels = self._label(count, must_link, cannot_link)
        found = labels.max() + 1
        if count is not None and found < count:
            notes.append(f"made {found} clusters, not {count}: there are no more tracks, with must-linked ones as one")
        if count is not None and found > count:
            notes.append(f"made {found} clusters, not {count}: a cannot-link keeps every two of them apart")
        return People(dict(zip(self._tracks, labels.tolist(), strict=True)), notes)

    def _hold_to_one_model(self, shot: Shot) -> None:
        dimension = len(shot.tracks[0].embedding) if shot.tracks else self._dimension
        remedy = "embed every shot with one model, or give this shot another `cast`"
        if self._model not in (None, shot.model):
            raise MessageError(f"cast {self.name!r} holds model {self._model!r}, not {shot.model!r}; {remedy}")
        if self._dimension not in (None, dimension):
            raise MessageError(
                f"cast {self.name!r} holds embeddings of dimension {self._dimension}, not {dimension}; {remedy}"
            )
        self._model, self._dimension = shot.model, dimension

    def _rows(self, links: list[tuple[str, str]], notes: list[str]) -> _Rows:
        tracks = self._tracks
        if absent := [track for link in links for track in link if track not in tracks]:
            notes.append(f"ignored the links to tracks that are in no shot: {len(set(absent))}, such as {absent[0]!r}")
        rows = [(tracks[one].row, tracks[other].row) for one, other in links if one in tracks and other in tracks]
        return np.array(rows, dtype=np.intp).reshape(-1, 2)

    def _inferred_cannot_links(self, must_link: _Rows, notes: list[str]) -> _Rows:
        """The tracks that overlap in one stream, except where must-links outrank that."""
        streams = defaultdict(list)
        for place in self._tracks.values():
            streams[place.stream].append(place)
        overlaps = np.concatenate([_overlaps(stream, places) for stream, places in streams.items()])
        first, second = must_link_components(len(self._tracks), must_link)[overlaps].T
        if outranked := np.count_nonzero(first == second):
            notes.append(f"pairs of tracks that overlap, but are one person by their must-links: {outranked}")
        apart: _Rows = overlaps[first != second]
        return apart

    def _label(self, count: int | None, must_link: _Rows, cannot_link: _Rows) -> _Rows:
        vectors = np.frombuffer(self._vectors, dtype=np.float32).reshape(len(self._tracks), -1)
        try:
            if count is None:
                return best_level(vectors, c1c(vectors, must_link, cannot_link))
            return cluster_into(vectors, count, must_link, cannot_link)
        except ContradictionError as error:
            first, second = (list(self._tracks)[row] for row in error.pair)
            raise CastlineError(
                f"cast {self.name!r}: tracks {first!r} and {second!r} are cannot-linked, but must-links join them; "
                "remove the cannot-link or one of those must-links"
            ) from None


def _overlaps(stream: str, places: list[_Place]) -> _Rows:
    rows, _, start, end = (np.array(column) for column in zip(*places, strict=True))
    # A broken clock can make all tracks overlap, and their pairs would then fill the memory.
    starts = np.sort(start)
    on_screen = np.searchsorted(starts, starts, "right") - np.searchsorted(np.sort(end), starts, "right")
    if on_screen.max() > MAX_ON_SCREEN:
        raise CastlineError(
            f"stream {stream!r} shows {on_screen.max()} tracks at once at {starts[on_screen.argmax()]} s, over the "
            f"limit of {MAX_ON_SCREEN}; correct their times, give each source its own `stream` or turn cannot-links off"
        )
    pairs: _Rows = rows[overlapping_pairs(start, end)]
    return pairs
