"""The engine: a pure state machine that takes one cast's shots and corrections, and answers with updates."""

from collections.abc import Mapping
from hashlib import blake2b

from castline.cast.corrections import Corrector
from castline.cast.rules import admission, breaks, clock
from castline.cast.state import Cast, State
from castline.cast.state.ledger import digest_of
from castline.cast.steps import retire
from castline.cast.steps.crowd import Crowd
from castline.cast.steps.link import Linker
from castline.cast.steps.place import place
from castline.cast.steps.portray import portray
from castline.cast.steps.repartition import is_due, repartition
from castline.cast.steps.spot import spot
from castline.cast.writer import Writer
from castline.cast.writer.outbox import public_id
from castline.errors import MessageError
from castline.messages import Correction, Enrol, Message, Shot, Update
from castline.messages.portraits import FromCast
from castline.settings import Settings


class Engine:
    """Clusters one cast's faces by identity as its shots arrive.

    It has no I/O, no wall clock and no unseeded randomness: the same shots give the same updates.

    >>> from castline.messages import Shot, Track
    >>> face = Track(id="t1", start=0, end=2, embedding=[0.6, 0.8])
    >>> shot = Shot(stream="news", id="s1", start=0, end=2, model="mine", tracks=[face])
    >>> [update.type for update in Engine("news").handle(shot)]
    ['started', 'assigned', 'listed', 'watched']
    """

    def __init__(self, cast: str, settings: Settings | None = None, saved: Mapping[bytes, bytes] | None = None) -> None:
        """`saved` restores an engine from the records that its checkpoints gave."""
        self.cast = cast
        self.repartitions = 0
        """How many there have been since the engine was made."""
        self._state = State(saved or {}, settings or Settings())
        self._view = Cast(self._state)
        self._writer = Writer(cast, self._state, self._view)
        self._linker, self._corrector = Linker(self._view, self._writer), Corrector(self._view, self._writer)

    def handle(self, message: Message) -> list[Update]:
        """Take one message in. A repeat gives no updates, and a `MessageError` leaves the engine as it was."""
        self._writer.portraits.take()
        if message.cast_name != self.cast:
            raise MessageError(f"the message is of cast {message.cast_name!r}, not {self.cast!r}; use one engine each")
        return self._shot(message) if isinstance(message, Shot) else self._correction(message)

    def _shot(self, shot: Shot) -> list[Update]:
        cast, writer = self._view, self._writer
        dimension = len(shot.tracks[0].embedding) if shot.tracks else 0
        admission.check_model(cast, self.cast, shot.model, dimension)
        if cast.has_shot(digest := digest_of(shot)):
            return []
        tracks = admission.new_tracks(cast, shot)
        overlaps = admission.survey(cast, shot.stream, tracks)

        self._begin(shot, shot.model, dimension)
        tick = clock.tick(cast, shot, len(tracks))
        records = writer.arrivals.add_shot(shot.stream, digest, tick, tracks)
        writer.arrivals.note_breaks(shot.stream, signalled := breaks.runs_in(cast, shot))
        writer.open(tracks, records)
        if overlaps.is_crowd:
            unplaced = self._linker.link(shot, records, overlapping=())
            Crowd(cast, writer, overlaps.earlier, records).take_in(unplaced)
        else:
            place(cast, writer, self._linker.link(shot, records, overlaps.pairs(records)))
        if repartitions := is_due(cast, shot.stream):
            repartition(cast, writer, shot.stream)
            self.repartitions += 1
            retire.trim_window(cast, writer, shot.stream)
        writer.settle()
        spot(cast, writer, records)
        retire.forget(cast, writer)
        updates = writer.outbox.close(shot, tick.since, signalled)
        portray(cast, writer, updates, records, moved=repartitions)
        return updates

    def _correction(self, correction: Correction) -> list[Update]:
        model = correction.model if isinstance(correction, Enrol) else self._view.header.model
        admission.check_model(self._view, self.cast, model, dimension := correction.dimension)
        if not model:
            raise MessageError(
                f"there is no cast {self.cast!r}, or it has been reset; send it a shot before you correct it"
            )
        if correction.id in self._view.corrections:
            return []
        self._begin(correction, model, dimension if isinstance(correction, Enrol) else 0)
        outcome = self._corrector.handle(correction)
        self._writer.settle()
        spot(self._view, self._writer)
        updates = self._writer.outbox.close_correction(correction, **outcome)
        portray(self._view, self._writer, updates)
        return updates

    def _begin(self, message: Message, model: str, dimension: int) -> None:
        """A cast learns its model from its first message, and its dimension from its first face."""
        if not self._view.header.model:
            self._writer.start(model, epoch=blake2b(message.to_json().encode(), digest_size=8).hexdigest())
        if dimension and not self._view.dimension:
            self._writer.learn_dimension(dimension)

    def take_bulletins(self) -> list[FromCast]:
        """What the latest message has to tell the directory. The next message drops any that were not taken."""
        return self._writer.portraits.take()

    def assignments(self) -> dict[str, str | None]:
        """The person of each track within the horizon."""
        return {key: public_id(self._view.person_of(track)) for key, track in self._view.tracks.items()}

    def checkpoint(self) -> dict[bytes, bytes | None]:
        """The records that changed since the last checkpoint, by key. `None` stands for one that is gone."""
        return self._state.take_changes()

    @property
    def record_count(self) -> int:
        """How many records all checkpoints so far come to."""
        return self._state.record_count

    @property
    def relabels(self) -> int:
        """How many tracks have been moved after their first answer, since the engine was made."""
        return self._writer.outbox.relabels

    @property
    def headcount(self) -> int:
        """How many people the cast holds, listed or not."""
        return len(self._view.people)

    @property
    def clock(self) -> float:
        """The seconds that the cast has been watched for."""
        return self._view.header.clock
