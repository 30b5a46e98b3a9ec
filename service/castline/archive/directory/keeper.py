"""Runs the directory over an archive. Each turn is one transaction, so a kill loses nothing and repeats nothing."""

import base64
import logging
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from castline.archive import deliveries, remembered
from castline.archive.archive import Archive
from castline.archive.database import Session
from castline.archive.directory import adoption, alerts, inbox, lookout, projection, records
from castline.archive.directory.lookout import Lookout, Sighting
from castline.archive.directory.pictures import Pictures
from castline.archive.fold.arrivals import SAME_COMMIT_SECONDS
from castline.directory import Directory, Outcome
from castline.directory.records import person_key
from castline.errors import CastlineError
from castline.messages.directory import Acknowledge, AnyInstruction, DirectoryCorrection, EnrolIdentity
from castline.messages.portraits import Beginning, Bulletin, Departure, FromCast, Portrait

LETTERS_AT_ONCE = 200
FOLD_PATIENCE_SECONDS = 30.0
"""A letter waits so long for the updates that it came with, which on Kafka are in another topic."""
SAVE_SECONDS = 5.0
"""With nothing else to write, the lookout's places are saved this often."""
LAPSE_SECONDS, LAPSE_AT_ONCE = 5.0, 5000
CLOCK_SLACK_SECONDS = 60.0

_log = logging.getLogger(__name__)


class Turn(NamedTuple):
    has_more: bool
    alerts: int
    lag: float
    """The age of the oldest letter that waited."""


@dataclass
class _Work:
    letters: list[int] = field(default_factory=list)
    latest_at: float = 0.0
    outcomes: list[tuple[DirectoryCorrection, Outcome]] = field(default_factory=list)
    acknowledgements: list[Acknowledge] = field(default_factory=list)
    photos: dict[str, bytes] = field(default_factory=dict)
    erased_members: list[str] = field(default_factory=list)
    parted_members: list[str] = field(default_factory=list)
    """Those whom the undo of a merge has parted."""
    erases: bool = False


class Keeper:
    """After any error it must be dropped, since it may be ahead of its last commit.

    `webhooks` gives the names of those to tell of an alert in a cast. `faulty` gains the keys of letters that set off
    a fault, and the next keeper passes over them.
    """

    def __init__(
        self,
        archive: Archive,
        webhooks: Callable[[str], Iterable[str]] = lambda cast: (),
        faulty: set[int] | None = None,
    ) -> None:
        self._archive, self._webhooks, self._faulty = archive, webhooks, set() if faulty is None else faulty
        self.directory = Directory(self._recall)
        self._recalls = ExitStack()
        self._recalling: Session | None = None
        self._rings_from = self._first_start() - CLOCK_SLACK_SECONDS
        with archive.looking() as session:
            self._revision, self._adopted = records.revision(session), adoption.place(session)
            self._looked = lookout.places(session)
            awake = records.awake(session)
        with self._recalls:
            self.directory.load(awake)
        self._unsaved: lookout.Places = {}
        self._saved_at = self._lapsed_at = archive.clock()
        self._lapsed_up_to = ""
        self._waiting_since: dict[int, float] = {}

    def turn(self) -> Turn:
        if self._adopted != adoption.DONE:
            self._adopt()
            return Turn(True, 0, 0)
        now = self._archive.clock()
        with self._archive.looking() as session:
            waiting, faceless = inbox.waiting(session, LETTERS_AT_ONCE), self._faceless(session, now)
        with self._recalls:
            work = self._read(waiting, now)
            self.directory.lapse(faceless)
        raised, has_more = self._commit(work, now)
        return Turn(has_more or len(work.letters) == LETTERS_AT_ONCE, raised, now - waiting[0].at if waiting else 0)

    def _first_start(self) -> float:
        with self._archive.writing() as session:
            now = str(self._archive.clock())
            session.run("INSERT INTO about VALUES ('directory_since', :now) ON CONFLICT DO NOTHING", now=now)
            if not session.value("SELECT 1 FROM people LIMIT 1"):
                adoption.save_place(session, adoption.DONE)
            return float(session.value("SELECT value FROM about WHERE name = 'directory_since'"))

    def _recall(self, key: bytes) -> bytes | None:
        """Each new person asks twice, so all of a turn's questions share one transaction."""
        if self._recalling is None:
            self._recalling = self._recalls.enter_context(self._archive.looking())
            self._recalls.callback(setattr, self, "_recalling", None)
        return records.recall(self._recalling, key)

    def _adopt(self) -> None:
        now = self._archive.clock()
        with self._archive.looking() as session:
            portraits, self._adopted = adoption.next_portraits(session, self._adopted, now)
        with self._recalls:
            for portrait, life in portraits:
                self.directory.adopt(portrait, life, now)
        self._commit(_Work(latest_at=now), now, adopted=self._adopted)

    def _faceless(self, session: Session, now: float) -> list[str]:
        """A share of the members whose faces have aged out of the archive, which is the one clock for faces."""
        if now - self._lapsed_at < LAPSE_SECONDS:
            return []
        rows = session.rows(
            """SELECT key, person IS NULL OR EXISTS (SELECT 1 FROM faces WHERE person = members.person) FROM members
               WHERE has_face AND key > :after ORDER BY key LIMIT :most""",
            after=self._lapsed_up_to,
            most=LAPSE_AT_ONCE,
        )
        self._lapsed_at, self._lapsed_up_to = now, rows[-1][0] if len(rows) == LAPSE_AT_ONCE else ""
        return [key for key, has_faces in rows if not has_faces]

    def _read(self, waiting: list[inbox.Waiting], now: float) -> _Work:
        work = _Work()
        for each in waiting:
            try:
                message = None if each.key in self._faulty else each.letter.opened()
            except ValueError:
                _log.warning("skipped a letter that this release cannot read", extra={"cast": each.letter.cast})
                message = None
            if isinstance(message, Bulletin) and not self._is_ready(each, message, now):
                break
            work.letters.append(each.key)
            work.latest_at, work.erases = each.at, work.erases or each.letter.erases
            try:
                if message:
                    self._handle(message, each, work)
            except (CastlineError, MemoryError):
                raise
            except Exception:
                self._faulty.add(each.key)
                _log.error("a letter set off a fault in the directory, and is skipped; please report it")
                raise
        return work

    def _is_ready(self, waiting: inbox.Waiting, bulletin: FromCast, now: float) -> bool:
        if isinstance(bulletin, Beginning):
            is_folded = waiting.started_at >= waiting.at - SAME_COMMIT_SECONDS
        else:
            is_folded = waiting.folded is None or waiting.folded >= bulletin.seq
        if is_folded:
            return True
        self._waiting_since = {waiting.key: self._waiting_since.get(waiting.key, now)}
        return now - self._waiting_since[waiting.key] > FOLD_PATIENCE_SECONDS

    def _handle(self, message: FromCast | AnyInstruction, waiting: inbox.Waiting, work: _Work) -> None:
        if isinstance(message, Bulletin):
            self.directory.hear(message, waiting.life, waiting.at)
            if isinstance(message, Departure) and message.cause == "erased":
                person, _, life = message.person.partition("~")
                work.erased_members.append(person_key(message.cast, int(life or waiting.life), person))
            elif isinstance(message, Portrait) and message.parted_from:
                work.parted_members.append(person_key(message.cast, waiting.life, message.person))
        elif isinstance(message, Acknowledge):
            work.acknowledgements.append(message)
        elif outcome := self.directory.correct(message, waiting.at):
            work.outcomes.append((message, outcome))
            if isinstance(message, EnrolIdentity):
                work.photos |= {photo.id: base64.b64decode(photo.thumbnail or "") for photo in message.photos}

    def _commit(self, work: _Work, now: float, adopted: int | None = None) -> tuple[int, bool]:
        """Returns how many alerts it raised, and whether more updates wait."""
        changes = self.directory.checkpoint()
        if not (work.letters or changes.records or adopted):
            with self._archive.looking() as session:
                sightings, reached, has_more = Lookout(session, self._rings_from).in_new_updates(self._looked)
            if not sightings and not ((reached or self._unsaved) and now - self._saved_at > SAVE_SECONDS):
                self._note(reached)
                return 0, has_more
        with self._archive.writing() as session:
            records.advance(session, self._revision)
            inbox.remove(session, work.letters)
            records.save(session, changes, self._revision + 1)
            alerts.follow(session, changes.identities, work.erased_members)
            erased = projection.identities_of(session, work.erased_members)
            moved = projection.project(session, changes)
            Pictures(session, self._archive.media, now).keep_up(changes, work.photos)
            for correction, outcome in work.outcomes:
                projection.add_to_trail(session, correction, outcome)
            remembered.forget(session, erased + [key for key, each in changes.identities.items() if not each])
            alerts.narrow(session, parted := projection.people_of(session, work.parted_members))
            looking = Lookout(session, self._rings_from)
            sightings, reached, has_more = looking.in_new_updates(self._looked)
            sightings += looking.in_the_past(moved.people | parted, moved.identities, work.latest_at)
            raised = self._raise(session, sightings, now)
            for word in work.acknowledgements:
                alerts.acknowledge(session, word)
            lookout.save_places(session, self._unsaved | reached)
            if adopted:
                adoption.save_place(session, adopted)
            if work.erases:
                self._archive.note_erasure()
        self._note(reached)
        self._revision, self._saved_at, self._unsaved = self._revision + 1, now, {}
        return raised, has_more

    def _note(self, reached: lookout.Places) -> None:
        self._looked |= reached
        self._unsaved |= reached

    def _raise(self, session: Session, sightings: list[Sighting], now: float) -> int:
        raised = alerts.raise_for(session, sightings, now)
        ringing = [(webhook, each.key) for each in raised if not each.late for webhook in self._webhooks(each.cast)]
        deliveries.enqueue(session, ringing, now)
        return len(raised)
