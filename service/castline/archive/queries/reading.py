"""One cast as it stands, for the length of a question, with the look-ups that all questions share."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from castline.archive.database import Session, milliseconds, scoped, unscoped
from castline.archive.endings import Endings
from castline.archive.queries.versions import version_of
from castline.archive.rows import Appearance, Cast, Stream, columns
from castline.archive.spans import united
from castline.errors import NotFoundError
from castline.messages.api import Person, Range
from castline.messages.media import Names
from castline.messages.shots import MAX_SECONDS

LIVE_SECONDS = 15
"""A stream that has sent no shot for this long has ended or stalled, and nobody is on air in it."""
ON_AIR_MS = 500
"""How near to its stream's position a track must end. A tracker may lose a face a few frames before the cut."""
FOREVER = milliseconds(2 * MAX_SECONDS)

SHOWN_NAME = """(SELECT CASE WHEN people.name IS NULL AND named_as = people.key THEN NULL
    WHEN people.name IS NULL OR people.name = overruled THEN identities.name ELSE people.name END
    FROM (SELECT 1) AS one LEFT JOIN members ON members.person = people.key
    LEFT JOIN identities ON identities.id = identity LIMIT 1)"""
"""The key of a person's name: the one given in their cast, unless their identity was named later, or else that of their
identity. A name that was just taken from them does not come back that way while the directory catches up."""

_PEOPLE = f"""SELECT people.key, id, nullif(trim(names.name), ''), coalesce(names.key, 0) <> coalesce(people.name, 0),
    (SELECT identity FROM members WHERE person = people.key LIMIT 1), listed, hidden, not_a_face, watched, former,
    screen_time, still_time, appearances, changed, absorbed,
    (SELECT identity FROM members WHERE person = people.key AND confirmed LIMIT 1),
    (SELECT start FROM appearances WHERE person = people.key AND start >= :start AND start < :stop {{narrowed}}
     ORDER BY start LIMIT 1),
    (SELECT stop FROM appearances WHERE person = people.key AND stop > :start AND stop <= :stop {{narrowed}}
     ORDER BY stop DESC LIMIT 1),
    (SELECT key FROM faces WHERE person = people.key AND pack IS NOT NULL ORDER BY quality DESC, vector LIMIT 1)
    FROM people LEFT JOIN names ON names.key = {SHOWN_NAME} WHERE people.key IN :keys"""


class Cursor(NamedTuple):
    """A place in a cast's updates: just after `seq`."""

    epoch: str
    seq: int


class Window(NamedTuple):
    """A range in the tables' terms."""

    start: int = -FOREVER
    stop: int = FOREVER
    streams: list[int] | None = None
    min_confidence: float = 0

    @property
    def narrowed(self) -> str:
        """The conditions on appearances, but for their time. The sum keeps the planner to the person's index."""
        on_stream = "" if self.streams is None else "AND stream + 0 IN :streams"
        return on_stream + (" AND confidence >= :min_confidence" if self.min_confidence else "")

    @property
    def values(self) -> dict[str, Any]:
        """Those that `narrowed` names."""
        return {"streams": self.streams, "min_confidence": self.min_confidence}


class OnAir(NamedTuple):
    stream: int
    person: int
    since: int
    as_still: bool


class Reading:
    def __init__(
        self,
        session: Session,
        cast: Cast,
        now: float,
        cache: dict[Any, Any] | None = None,
        endings: Endings | None = None,
    ) -> None:
        """`cache` outlasts the question."""
        self.session, self.now, self.cache = session, now, {} if cache is None else cache
        self.cast, self.name, self.model, self.life = cast.key, cast.name, cast.model, cast.life
        self.longest, self.listed, self.dimension = cast.longest, cast.listed, cast.dimension
        self.url = f"/v1/casts/{quote(cast.name, safe='')}"
        self.head = Cursor(cast.epoch, cast.seq)
        self.began = cast.epoch, round(cast.started_at, 3)
        """It tells the cast's lives apart even if they began with the same shot."""
        self._endings = endings

    def rows(self, query: str, **values: object) -> list[Any]:
        """`:cast` and `:life` need no value."""
        return self.session.rows(query, **{"cast": self.cast, "life": self.life} | values)

    def column(self, query: str, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(query, **values)]

    def appearances(self, condition: str, **values: object) -> list[Appearance]:
        rows = self.rows(f"SELECT {Appearance.COLUMNS} FROM appearances WHERE {condition}", **values)
        return list(map(Appearance.of, rows))

    def overlapping(self, start: int, stop: int, condition: str, **values: object) -> list[Appearance]:
        """The condition names their person or their stream."""
        within = "stop > :start AND stop <= :beyond AND start < :stop"
        return self.appearances(
            f"{within} AND {condition}", start=start, stop=stop, beyond=stop + self.longest, **values
        )

    def find(self, person_id: str | None) -> int | None:
        """The key of the person whom an id stands for now."""
        key: int | None = self.session.value("SELECT person FROM ids WHERE key = :id", id=self.scoped(person_id or ""))
        return key

    def key_of(self, person_id: str) -> int:
        if (key := self.find(person_id)) is None:
            raise NotFoundError(f"cast {self.name!r} has no person {person_id!r}; take an id from its list of people")
        return key

    def scoped(self, name: str) -> str:
        return scoped(self.cast, name)

    @cached_property
    def all_streams(self) -> dict[int, Stream]:
        rows = self.rows(f"SELECT {columns(Stream)} FROM streams WHERE cast_key = :cast ORDER BY name")
        return {row[0]: Stream(*row) for row in rows}

    def streams(self, *names: str) -> list[Stream]:
        """All of them, unless some are named."""
        found = [stream for stream in self.all_streams.values() if not names or stream.name in names]
        if unknown := set(names).difference(stream.name for stream in found):
            raise NotFoundError(f"cast {self.name!r} has no stream {min(unknown)!r}; choose one of its streams")
        return found

    def streams_in(self, window: Window) -> list[int]:
        return list(self.all_streams) if window.streams is None else window.streams

    def ended_at(self, stream: Stream) -> float | None:
        """When its worker said that it has ended, or was taken off the list. None while it is live."""
        if not (self._endings and stream.heard_at and stream.heard_at <= self.now - LIVE_SECONDS):
            return None
        return self._endings.ended_at(Names.of(self.name, stream.name), stream.heard_at)

    def window(self, asked: Range) -> Window:
        return Window(
            -FOREVER if asked.start is None else milliseconds(asked.start),
            FOREVER if asked.end is None else milliseconds(asked.end),
            [stream.key for stream in self.streams(*asked.streams)] if asked.streams else None,
            asked.min_confidence,
        )

    @cached_property
    def on_air(self) -> list[OnAir]:
        """The latest to come on is the first."""
        found = [
            seen
            for stream in self.all_streams.values()
            if stream.position is not None and (stream.heard_at or 0) > self.now - LIVE_SECONDS
            for seen in self._on_air_in(stream.key, stream.position)
        ]
        return sorted(found, key=lambda each: (-each.since, each.person))

    def _on_air_in(self, stream: int, position: int, reach: int = 30_000) -> list[OnAir]:
        """It looks further back only while someone has been on screen for all of its `reach`."""
        recent = self.appearances(
            """stop BETWEEN :first AND :last AND stream + 0 = :stream AND person IN (
                   SELECT person FROM appearances JOIN people ON people.key = person
                   WHERE stream = :stream AND stop BETWEEN :near AND :last AND NOT former)""",
            stream=stream,
            first=position - reach,
            near=position - ON_AIR_MS,
            last=position + ON_AIR_MS,
        )
        found, near = [], position - ON_AIR_MS
        for person in {each.person for each in recent}:
            own = [each for each in recent if each.person == person]
            since = next(start for start, stop in united(span for each in own for span in each.spans) if stop >= near)
            in_person = any(stop >= near for each in own for _, stop in each.in_person)
            found.append(OnAir(stream, person, since, not in_person))
        may_be_longer = any(each.since < position - reach for each in found) and reach < FOREVER
        return self._on_air_in(stream, position, 32 * reach) if may_be_longer else found

    def people(self, keys: Iterable[int]) -> dict[int, Person]:
        """In the order of the keys."""
        return {key: Person(**fields) for key, fields in self.fields_of(keys, Window()).items()}

    def fields_of(self, keys: Iterable[int], window: Window) -> dict[int, dict[str, Any]]:
        """Those of each `Person`. Only appearances that start or stop within the window give when they were seen."""
        if not (keys := list(keys)):
            return {}
        since, found = {each.person: each.since / 1000 for each in self.on_air}, {}
        in_person = {each.person for each in self.on_air if not each.as_still}
        rows = self.rows(_PEOPLE.format(narrowed=window.narrowed), keys=keys, **window._asdict())
        for key, person, name, is_shared, identity, listed, hidden, not_a_face, watched, former, *figures in rows:
            time, still_time, count, changed, absorbed, linked_to, first, last, face = figures
            found[key] = {
                "id": person,
                "name": name,
                "shared_name": bool(name and is_shared),
                "identity": identity,
                "listed": listed,
                "hidden": hidden,
                "not_a_face": not_a_face,
                "watched": watched,
                "former": former,
                "screen_time": time / 1000,
                "still_time": still_time / 1000,
                "appearances": count,
                "first_seen": first and first / 1000,
                "last_seen": last and last / 1000,
                "on_air": key in since,
                "on_air_since": since.get(key),
                "on_air_as_still": key in since and key not in in_person,
                "thumbnail": face and self.thumbnail_url(face),
                "version": version_of((self.began, person, former, changed, name, linked_to), absorbed),
            }
        return {key: found[key] for key in keys if key in found}

    def thumbnail_url(self, face: str) -> str:
        return f"{self.url}/thumbnail?track={quote(unscoped(face), safe='')}"


def paging(total: int, offset: int, taken: int) -> dict[str, Any]:
    return {"total": total, "next_offset": offset + taken if offset + taken < total else None}
