"""Folds a run of updates, of any casts, in which no cast is reset."""

from collections.abc import Mapping, Sequence

from castline.archive import faces
from castline.archive.database import Session, milliseconds, scoped
from castline.archive.fold import log, trail
from castline.archive.fold.breaks import Breaks
from castline.archive.fold.people import People
from castline.archive.fold.record import Record
from castline.archive.fold.streams import Streams
from castline.archive.rows import OWNER_OF_TRACK, Cast, Person, Track
from castline.messages import (
    Assigned,
    Corrected,
    Enrolled,
    Erased,
    Expired,
    Flagged,
    Listed,
    Merged,
    Named,
    Spotted,
    Update,
    Watched,
)
from castline.messages.corrections import MOVES

_DENIALS = "distinct", "reject_name"
"""These corrections say who someone is not, and leave who they are as it was."""


class Batch:
    def __init__(self, session: Session, casts: Mapping[str, Cast], updates: Sequence[tuple[Update, float]]) -> None:
        self._session, self._casts, self._updates = session, casts, updates
        self._by_key = {cast.key: cast for cast in casts.values()}
        plain = [(casts[update.cast], update) for update, _ in updates]
        ids = {scoped(cast.key, person) for cast, update in plain for person in _people_in(update)}
        self._people = People(session, self._by_key, ids)
        self._streams = Streams(session, self._by_key, {each.stream for _, each in plain if hasattr(each, "stream")})
        self._record, self._breaks = Record(session, self._by_key), Breaks(session)
        assigned = [(cast.key, update) for cast, update in plain if type(update) is Assigned]
        merged = (self._people.find(cast, update.person) for cast, update in plain if type(update) is Merged)
        self._record.prepare(
            {scoped(cast, update.track) for cast, update in assigned},
            {scoped(cast, update.appearance) for cast, update in assigned},
            {person.key for person in merged if person},
        )
        self._faceless: dict[int, bool] = {}
        """Those whose faces go, and whether that is an erasure."""
        self._rearranged: list[tuple[Cast, str]] = []
        """Those between whom a correction has moved faces."""

    def fold(self) -> None:
        log.append(self._session, self._casts, self._updates)
        for update, at in self._updates:
            self._apply(self._casts[update.cast], update, at)
        faces.give(self._session, self._record.owners())
        for urgent in True, False:
            if people := [person for person, is_erased in self._faceless.items() if is_erased == urgent]:
                faces.drop(self._session, "person IN :people", urgent=urgent, people=people)
                self._session.run("DELETE FROM photos WHERE person IN :people", people=people)
        self._people.save(self._record.save())
        self._have_alerts_follow_their_faces()
        self._streams.save()
        self._breaks.save()
        for stretch in self._streams.watched_again():
            self._supersede(*stretch)

    def _apply(self, cast: Cast, update: Update, at: float) -> None:
        match update:
            case Assigned():
                self._assign(cast, update, at)
            case Watched():
                self._streams.advance(cast, update, at)
                self._breaks.note(cast, self._streams.get(cast, update.stream), update, at)
            case Merged():
                self._merge(self._people.get(cast, update.person), self._people.get(cast, update.into), update.seq)
            case Listed() | Flagged() | Named():
                self._describe(cast, update, at)
            case Expired() if person := self._people.find(cast, update.person):
                person.former, person.watched = True, False
                self._faceless.setdefault(person.key, False)
            case Enrolled():
                self._enrol(cast, update)
            case Spotted():
                ids = {"person_id": scoped(cast.key, update.person), "track": scoped(cast.key, update.track)}
                self._session.put("sightings", [{"cast_key": cast.key, "seq": update.seq, "at": at} | ids])
            case Erased():
                keys = [scoped(cast.key, track) for track in update.tracks]
                faces.drop(self._session, "key IN :keys", urgent=True, keys=keys)
                log.redact(self._session, cast.key, cast.life, update.redacted)
            case Corrected():
                self._correct(cast, update, at)

    def _assign(self, cast: Cast, update: Assigned, at: float) -> None:
        key, stream = scoped(cast.key, update.track), self._streams.get(cast, update.stream)
        if update.person is None:
            self._record.withdraw(key)
            return
        correction = update.correction and scoped(cast.key, update.correction)
        span = milliseconds(update.start), milliseconds(update.end)
        track = Track(
            key, 0, *span, update.quality, update.person, correction, update.still, update.confidence, update.seq
        )
        person = self._people.get(cast, update.person)
        self._record.assign(track, person.key, stream.key, scoped(cast.key, update.appearance), at)

    def _merge(self, person: Person, into: Person, seq: int) -> None:
        if person is not into:
            if person.listed:  # The engine joins unlisted scraps to people as they air, and that changes nobody.
                into.absorbed = seq
            trail.keep_faces(self._session, person, into)
            self._record.hand_over(person.key, into.key)
            self._people.merge(person, into)
            for table in "faces", "photos", "alerts":
                self._session.run(f"UPDATE {table} SET person = :new WHERE person = :old", old=person.key, new=into.key)

    def _describe(self, cast: Cast, update: Listed | Flagged | Named, at: float) -> None:
        person = self._people.get(cast, update.person)
        name = log.add_name(self._session, cast, update, at) if isinstance(update, Named) else None
        if person.id != update.person:  # A compacted log can hold what was said of someone before they were merged.
            return
        if isinstance(update, Named):
            person.name, person.changed = name, update.seq
        elif isinstance(update, Listed):
            person.listed = update.listed
        else:
            person.hidden, person.not_a_face, person.watched = update.hidden, update.not_a_face, update.watched
            person.changed = update.seq

    def _enrol(self, cast: Cast, update: Enrolled) -> None:
        key, person = scoped(cast.key, update.photo), update.person and self._people.get(cast, update.person).key
        self._session.put("photos", [{"key": key, "person": person}], replacing="key")
        faces.give(self._session, {key: (person or None, 1.0)})

    def _correct(self, cast: Cast, update: Corrected, at: float) -> None:
        trail.append(self._session, cast, update, at)
        if update.restores and (heir := self._people.find(cast, update.restores)):
            self._people.unmerge(update.restores, heir, self._people.get(cast, update.others[0]))
        if update.action in (*MOVES, "undo") and not update.refused:
            self._rearranged += ((cast, each) for each in _people_in(update))
        for each in () if update.refused or update.unchanged or update.action in _DENIALS else _people_in(update):
            if person := self._people.find(cast, each):
                person.changed = update.seq
        if (person_id := erased_by(update)) and (person := self._people.find(cast, person_id)):
            # They leave every answer now. Their appearances may be years', so those are deleted a few at a time.
            self._faceless[person.key] = True
            trail.forget_rejections(self._session, person)
            self._people.remove(person)
            self._session.put("purges", [{"person": person.key}])

    def _have_alerts_follow_their_faces(self) -> None:
        if people := {person.key for each in self._rearranged if (person := self._people.find(*each))}:
            self._session.run(
                f"UPDATE alerts SET person = {OWNER_OF_TRACK} WHERE person IN :people AND person <> {OWNER_OF_TRACK}",
                people=people,
            )

    def _supersede(self, stream: int, start: int, stop: int) -> None:
        """What is watched again after a reset takes the place of its earlier record, or it would count twice."""
        record, people = Record(self._session, self._by_key), People(self._session, self._by_key)
        earlier = record.read(
            """stream = :stream AND stop > :start AND stop <= :beyond AND start < :stop
               AND (SELECT strpos(id, '~') FROM people WHERE people.key = person) > 0""",
            stream=stream,
            start=start,
            stop=stop,
            beyond=stop + max(cast.longest for cast in self._casts.values()),
        )
        record.delete(earlier)
        people.save(record.save())


def erased_by(update: Update) -> str | None:
    is_erasure = isinstance(update, Corrected) and update.action == "erase" and not update.refused
    return getattr(update, "person", None) if is_erasure else None


def _people_in(update: Update) -> list[str]:
    named = [getattr(update, field, None) for field in ("person", "into", "restores")]
    return [*filter(None, named), *getattr(update, "others", ())]
