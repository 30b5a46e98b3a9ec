"""How far each stream has come, and when it was watched."""

from collections.abc import Collection, Iterator

from msgspec.structs import asdict, replace

from castline.archive.database import Session, milliseconds
from castline.archive.queries.coverage import UNIX_TIME_FROM
from castline.archive.queries.reading import LIVE_SECONDS
from castline.archive.rows import Cast, Stream, columns
from castline.archive.spans import Spans, united
from castline.messages import Watched

BACKLOG_MS = 60_000
"""A shot this far behind its stream's position is part of a backlog, unless the clock went back or was wild before."""
WILD_MS = 3_600_000
"""A Unix time this far in the future is wrong."""
LATE_SECONDS = 300
"""A shot that is handled so long after its Unix time is late, as is one of a backlog. Its alerts ring nobody."""


class Streams:
    def __init__(self, session: Session, casts: Collection[int], names: Collection[str]) -> None:
        self._session = session
        query = f"SELECT {columns(Stream)} FROM streams WHERE cast_key IN :casts"
        # With one cast the names narrow the search. With many, each would be tried with each.
        query += " AND name IN :names" * (len(casts) == 1)
        rows = session.rows(query, casts=list(casts), names=list(names)) if names else ()
        self._read = {(stream.cast_key, stream.name): stream for stream in (Stream(*row) for row in rows)}
        self._now: dict[tuple[int, str], Stream] = {}
        self._runs: dict[tuple[int, int, int], dict[str, float]] = {}
        self._again: dict[int, Spans] = {}
        self._late: list[dict[str, float]] = []

    def get(self, cast: Cast, name: str) -> Stream:
        if (place := (cast.key, name)) not in self._now:
            self._now[place] = replace(self._read[place]) if place in self._read else Stream(cast.new_key(), *place)
        return self._now[place]

    def advance(self, cast: Cast, shot: Watched, at: float) -> None:
        stream, (since, start, end) = self.get(cast, shot.stream), map(milliseconds, (shot.since, shot.start, shot.end))
        is_present = _is_the_present(stream, end, at)
        if not is_present or UNIX_TIME_FROM <= end < 1000 * (at - LATE_SECONDS):
            self._late.append({"stream": stream.key, "since": since, "start": start, "stop": end, "at": at})
        if is_present:
            is_late = stream.position is not None and 0 <= stream.position - end <= BACKLOG_MS
            stream.position, stream.heard_at = stream.position if is_late else end, at
        stream.last_start = start
        run = {"stream": stream.key, "start": since, "life": cast.life, "stop": end, "at": at}
        self._runs[stream.key, since, end] = run
        if stream.former_stop is not None and start < stream.former_stop:
            self._again.setdefault(stream.key, []).append((start, end))

    def watched_again(self) -> Iterator[tuple[int, int, int]]:
        """The stretches of streams that may have been watched before a reset too."""
        return ((stream, *span) for stream, spans in self._again.items() for span in united(spans))

    def save(self) -> None:
        changed = (asdict(stream) for place, stream in self._now.items() if stream != self._read.get(place))
        self._session.put("streams", changed, replacing="key")
        longest = {(stream, since): run for (stream, since, _), run in sorted(self._runs.items())}
        self._session.run_each(
            """INSERT INTO coverage VALUES (:stream, :start, :life, :stop, :at)
               ON CONFLICT (stream, start, life) DO UPDATE SET stop = :stop, at = :at WHERE coverage.stop < :stop""",
            longest.values(),
        )
        self._session.run_each(
            """INSERT INTO late_spans VALUES (:stream, :since, :start, :stop, :at)
               ON CONFLICT (stream, since) DO UPDATE SET stop = :stop, at = :at WHERE late_spans.stop < :stop""",
            self._late,
        )


def _is_the_present(stream: Stream, end: int, at: float) -> bool:
    """Only time tells a backlog from a clock that went back: beside a backlog, the present keeps arriving."""
    if stream.position is None or stream.heard_at is None or stream.position - end <= BACKLOG_MS:
        return True
    return at - stream.heard_at >= LIVE_SECONDS or stream.position >= max(UNIX_TIME_FROM, at * 1000 + WILD_MS)
