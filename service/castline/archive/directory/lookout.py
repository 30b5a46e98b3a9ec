"""Finds the appearances of watched identities, in the casts' new updates and in the past of those just linked.

It reads the record as it stands, so it makes no difference whether a face came to its person at once or by a later
move, merge or link. Looking twice does no harm.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from castline.archive.database import Session, scoped
from castline.archive.fold.streams import LATE_SECONDS
from castline.messages import Assigned, Corrected, Merged, Update, Watched, parse_update

UPDATES_AT_ONCE = 2000
"""Of one cast."""
LATEST_AT_ONCE = 20_000
LOOK_BACK = 500
"""So many of a person's latest appearances are looked at when they are linked or merged."""

Places = dict[int, tuple[int, int]]
"""A life and a `seq`, by cast."""

_WATCHED = """SELECT appearances.key, identities.id, appearances.person, appearances.stream, label, appearances.start,
    appearances.stop, coalesce(appearances.confidence, 1) * members.confidence, appearances.still,
    EXISTS (SELECT 1 FROM late_spans WHERE stream = appearances.stream AND start < appearances.stop
            AND stop >= appearances.stop),
    watched_since, appearances.at, {also}
    FROM {source} JOIN members ON members.person = appearances.person JOIN identities ON identities.id = identity
    JOIN people ON people.key = appearances.person
    WHERE watched_since IS NOT NULL AND NOT (hidden OR not_a_face OR former) AND {condition}"""


class Sighting(NamedTuple):
    appearance: int
    identity: str
    person: int
    stream: int
    label: str
    start: int
    stop: int
    confidence: float
    still: bool
    late: bool


class Lookout:
    def __init__(self, session: Session, rings_from: float) -> None:
        """What the log took before `rings_from` is late: it is being read again, into a new archive."""
        self._session, self._rings_from = session, rings_from

    def in_new_updates(self, looked: Mapping[int, tuple[int, int]]) -> tuple[list[Sighting], Places, bool]:
        """Also returns how far it has now looked in the casts that moved, and whether more waits."""
        session, reached, has_more = self._session, {}, False
        is_anyone_watched = session.value("SELECT 1 FROM identities WHERE watched_since IS NOT NULL LIMIT 1")
        updates: list[tuple[int, Update, float]] = []
        moved = [
            (cast, life, place[1] if place[0] == life else 0, seq)
            for cast, life, seq in session.rows("SELECT key, life, seq FROM casts WHERE seq > 0")
            if (place := looked.get(cast, (life, 0))) != (life, seq)
        ]
        latest = self._latest(sum(seq - after for *_, after, seq in moved)) if is_anyone_watched else {}
        for cast, life, after, seq in moved:
            last = min(seq, after + UPDATES_AT_ONCE) if is_anyone_watched else seq
            page = self._updates(cast, life, after, last, latest.get((cast, life), {})) if is_anyone_watched else []
            # A shot's `watched` tells whether it is late, so its tracks wait for that.
            if last < seq or not page or isinstance(page[-1][0], Watched | Corrected):
                updates += ((cast, *each) for each in page)
                reached[cast], has_more = (life, last), has_more or last < seq
        return [*self._assigned(updates), *self._merged(updates)], reached, has_more

    def in_the_past(self, people: Collection[int], identities: Collection[str], known_at: float) -> list[Sighting]:
        """Of some people, and of everyone in some identities, as far back as the watch goes."""
        watched = self._session.column(
            """SELECT person FROM members JOIN identities ON identities.id = identity
               WHERE person IN :people AND watched_since + 0 IS NOT NULL
               UNION SELECT person FROM members WHERE identity IN :identities AND person + 0 IS NOT NULL""",
            people=list(people),
            identities=list(identities),
        )
        latest = "(SELECT * FROM appearances WHERE person = :person ORDER BY stop DESC LIMIT :most) AS appearances"
        query = _WATCHED.format(source=latest, also="0", condition="appearances.at >= watched_since")
        return [
            self._sighting(row, known_at, is_old=known_at - row[-2] > LATE_SECONDS)
            for person in watched
            for row in self._session.rows(query, person=person, most=LOOK_BACK)
        ]

    def _latest(self, due: int) -> dict[tuple[int, int], dict[int, tuple[str, float]]]:
        """The end of the log by cast, life and `seq`. It mostly holds all that are due, which spares a query a cast."""
        found: defaultdict[tuple[int, int], dict[int, tuple[str, float]]] = defaultdict(dict)
        query = "SELECT cast_key, life, seq, json, at FROM updates ORDER BY key DESC LIMIT :most"
        for cast, life, seq, line, at in self._session.rows(query, most=2 * due) if 0 < due < LATEST_AT_ONCE else ():
            found[cast, life][seq] = line, at
        return found

    def _updates(
        self, cast: int, life: int, after: int, last: int, at_hand: Mapping[int, tuple[str, float]]
    ) -> list[tuple[Update, float]]:
        if all(seq in at_hand for seq in range(after + 1, last + 1)):
            return [(parse_update(at_hand[seq][0]), at_hand[seq][1]) for seq in range(after + 1, last + 1)]
        rows = self._session.rows(
            """SELECT json, at FROM updates WHERE cast_key = :cast AND life = :life AND seq > :after AND seq <= :last
               ORDER BY seq""",
            cast=cast,
            life=life,
            after=after,
            last=last,
        )
        return [(parse_update(line), at) for line, at in rows]

    def _assigned(self, updates: list[tuple[int, Update, float]]) -> Iterator[Sighting]:
        tracks = {scoped(cast, each.track): (each, at) for cast, each, at in updates if type(each) is Assigned}
        query = _WATCHED.format(
            source="tracks JOIN appearances ON appearances.key = appearance",
            also="tracks.key, (SELECT position FROM streams WHERE key = appearances.stream) - appearances.stop",
            condition="tracks.key IN :keys",
        )
        for *row, track, behind in self._session.rows(query, keys=list(tracks)) if tracks else ():
            assigned, at = tracks[track]
            watched_since, arrived_at = row[-2:]
            # An analyst may move a face of last month.
            if (arrived_at if assigned.correction else at) >= watched_since:
                yield self._sighting(row, at, is_old=bool(assigned.correction) and (behind or 0) > 1000 * LATE_SECONDS)

    def _merged(self, updates: list[tuple[int, Update, float]]) -> list[Sighting]:
        heirs = {scoped(cast, each.into): at for cast, each, at in updates if type(each) is Merged}
        if not heirs:
            return []
        people = self._session.column("SELECT person FROM ids WHERE key IN :keys", keys=list(heirs))
        return self.in_the_past(people, (), max(heirs.values()))

    def _sighting(self, row: list[object], known_at: float, *, is_old: bool) -> Sighting:
        found = Sighting._make(row[: len(Sighting._fields)])
        return found._replace(late=bool(found.late) or is_old or known_at < self._rings_from, still=bool(found.still))


def places(session: Session) -> Places:
    return {cast: (life, seq) for cast, life, seq in session.rows("SELECT cast_key, life, seq FROM lookouts")}


def save_places(session: Session, reached: Places) -> None:
    rows = ({"cast_key": cast, "life": life, "seq": seq} for cast, (life, seq) in reached.items())
    session.put("lookouts", rows, replacing="cast_key")
