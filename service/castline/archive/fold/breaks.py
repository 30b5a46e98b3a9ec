"""Keeps the advert breaks that streams signal, with a row for each unbroken one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from castline.archive.database import Session, milliseconds
from castline.archive.queries.coverage import SEAM
from castline.archive.queries.schedule import overlapping
from castline.archive.rows import Cast, Stream
from castline.archive.spans import Spans, united, without
from castline.messages import Watched


class Break(NamedTuple):
    start: int
    stop: int
    life: int
    at: float


class Breaks:
    """Of a run of updates in which no cast is reset."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._signalled: defaultdict[int, list[Break]] = defaultdict(list)
        self._watched_again: defaultdict[int, Spans] = defaultdict(list)
        self._lives: dict[int, int] = {}

    def note(self, cast: Cast, stream: Stream, shot: Watched, at: float) -> None:
        for start, end in shot.breaks or ():
            self._lives[stream.key] = cast.life
            self._signalled[stream.key].append(Break(milliseconds(start), milliseconds(end), cast.life, at))
        # The whole run counts, since a compacted history has only its last shot.
        if stream.former_stop is not None and (since := milliseconds(shot.since)) < stream.former_stop:
            self._lives[stream.key] = cast.life
            self._watched_again[stream.key].append((since, milliseconds(shot.end)))

    def save(self) -> None:
        for stream, life in self._lives.items():
            signalled = self._signalled[stream]
            watched = united([*self._watched_again[stream], *(each[:2] for each in signalled)])
            known = self._read(stream, watched[0][0] - SEAM - 1, watched[-1][1] + SEAM + 1)
            now = set(_joined([*signalled, *(each for each in known if each.life == life)]))
            replaced = united([*watched, *(each[:2] for each in now)])
            for former in (each for each in known if each.life != life):
                now.update(Break(*span, former.life, former.at) for span in without([former[:2]], replaced))
            self._session.run_each(
                "DELETE FROM signalled_breaks WHERE stream = :stream AND start = :start",
                ({"stream": stream, "start": each.start} for each in known - now),
            )
            self._session.put("signalled_breaks", (each._asdict() | {"stream": stream} for each in now - known))

    def _read(self, stream: int, start: int, stop: int) -> set[Break]:
        within = overlapping("signalled_breaks", "stream = :stream")
        query = f"SELECT start, stop, life, at FROM signalled_breaks WHERE {within}"
        return set(map(Break._make, self._session.rows(query, stream=stream, start=start, stop=stop)))


def _joined(breaks: list[Break]) -> Iterator[Break]:
    """A break ages from when its last part came."""
    run = None
    for each in sorted(each for each in breaks if each.start < each.stop):
        if run and each.start <= run.stop + SEAM:
            run = run._replace(stop=max(run.stop, each.stop), at=max(run.at, each.at))
            continue
        if run:
            yield run
        run = each
    if run:
        yield run
