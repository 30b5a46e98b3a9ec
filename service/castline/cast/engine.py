"""The engine: a pure state machine that takes one cast's shots and corrections, and answers with updates."""

from collections.abc import Mapping
from hashlib import blake2b

from castline.cast import evidence, retention
from castline.cast.clock import advance_clock
from castline.cast.corrections import Corrector
from castline.cast.crowd import Crowd
from castline.cast.ledger import Ledger, digest_of
from castline.cast.linking import Linker
from castline.cast.outbox import Outbox, public_id
from castline.cast.placement import place
from castline.cast.reconcile import repartition
from castline.cast.records import Stream
from castline.cast.roster import Roster
from castline.cast.spotting import spot
from castline.cast.state import State
from castline.errors import MessageError
from castline.messages import Correction, Enrol, Message, Shot, Update
from castline.settings import Settings

REPARTITION_SHARE, REPARTITION_SECONDS = 5, 120.0
"""A window is re-partitioned when the new tracks come to one in so many of it, or after so much stream time."""
SETTLED_TRACKS, SETTLED_GROWTH, SETTLED_SECONDS = 2000, 1.5, 300.0
"""Past so many tracks a re-partition seldom changes much, so a full window waits until it has grown by this factor."""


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
        self.cast, self._settings = cast, settings or Settings()
        self.repartitions = 0
        """How many there have been since the engine was made."""
        self._state = State(saved or {})
        self._ledger, self._outbox = Ledger(self._state), Outbox(cast, self._state)
        self._set_up(self._state.scales[0].centre.shape[1] if self._state.scales else 0)

    def _set_up(self, dimension: int) -> None:
        self._roster = Roster(self._state, self._ledger, self._outbox, self._settings, dimension)
        self._linker, self._corrector = Linker(self._roster), Corrector(self._roster)

    def handle(self, message: Message) -> list[Update]:
        """Take one message in. A repeat gives no updates, and a `MessageError` leaves the engine as it was."""
        if message.cast_name != self.cast:
            raise MessageError(f"the message is of cast {message.cast_name!r}, not {self.cast!r}; use one engine each")
        return self._shot(message) if isinstance(message, Shot) else self._correction(message)

    def _correction(self, correction: Correction) -> list[Update]:
        model = correction.model if isinstance(correction, Enrol) else self._state.header.model
        self._check(model, dimension := correction.dimension)
        if not model:
            raise MessageError(
                f"there is no cast {self.cast!r}, or it has been reset; send it a shot before you correct it"
            )
        if correction.id in self._state.deeds:
            return []
        self._begin(correction, model, dimension if isinstance(correction, Enrol) else 0)
        return self._corrector.handle(correction)

    def _shot(self, shot: Shot) -> list[Update]:
        self._check(shot.model, dimension := len(shot.tracks[0].embedding) if shot.tracks else 0)
        if self._ledger.has(digest := digest_of(shot)):
            return []
        tracks = self._ledger.new_tracks(shot)
        overlaps = self._ledger.survey(shot.stream, tracks)
        self._begin(shot, shot.model, dimension)
        self._ledger.add_shot(digest)
        roster = self._roster
        stream, since = advance_clock(self._state, self._settings, shot)
        records = [self._ledger.add_track(shot, track) for track in tracks]
        if tracks:
            for record, row in zip(records, evidence.of_tracks(tracks), strict=True):
                roster.open(record, row)
        if overlaps.is_crowd:
            unplaced = self._linker.link(shot, records, overlapping=())
            Crowd(roster, overlaps.earlier, records).take_in(unplaced)
        else:
            place(roster, self._linker.link(shot, records, overlaps.pairs(records)))
        stream.fresh_tracks += len(tracks)
        if self._is_due(stream, len(roster.windows[shot.stream].appearances)):
            repartition(roster, shot.stream, stream.fresh_tracks)
            self.repartitions += 1
            stream.fresh_tracks, stream.partitioned_at = 0, stream.clock
            retention.trim_window(roster, shot.stream)
        roster.settle()
        if self._state.facts:
            spot(roster, records)
        retention.forget(roster, self._settings)
        return self._outbox.close(shot, since)

    def assignments(self) -> dict[str, str | None]:
        """The person of each track within the horizon."""
        return {key: public_id(self._state.person_of(track)) for key, track in self._state.tracks.items()}

    def checkpoint(self) -> dict[bytes, bytes | None]:
        """The records that changed since the last checkpoint, by key. `None` stands for one that is gone."""
        return self._state.take_changes()

    @property
    def record_count(self) -> int:
        """How many records all checkpoints so far come to."""
        return self._state.record_count

    @property
    def headcount(self) -> int:
        """How many people the cast holds, listed or not."""
        return len(self._state.people)

    @property
    def clock(self) -> float:
        """The seconds that the cast has been watched for."""
        return self._state.header.clock

    def _check(self, model: str, dimension: int) -> None:
        own_model, own_dimension = self._state.header.model, self._roster.dimension
        if own_model and model != own_model:
            raise MessageError(
                f"cast {self.cast!r} holds faces from model {own_model!r}, which cannot be compared with {model!r}; "
                f"go back to {own_model!r}, or send the new model's shots under another cast name"
            )
        if own_dimension and dimension and dimension != own_dimension:
            raise MessageError(
                f"cast {self.cast!r} holds embeddings of dimension {own_dimension}, not {dimension}; "
                "embed with the cast's model, or send these shots under another cast name"
            )

    def _begin(self, message: Message, model: str, dimension: int) -> None:
        self._state.headers.touch(0)
        if not self._state.header.model:
            self._state.header.model = model
            self._outbox.start(model, epoch=blake2b(message.to_json().encode(), digest_size=8).hexdigest())
        if dimension and not self._roster.dimension:  # A cast learns its dimension from its first face.
            self._state.scales.drop(0)
            self._set_up(dimension)

    def _is_due(self, stream: Stream, window_size: int) -> bool:
        waited, fullness = stream.clock - stream.partitioned_at, window_size / retention.WINDOW_APPEARANCES
        if self._state.header.tracks > SETTLED_TRACKS and fullness >= 1:
            return stream.fresh_tracks > 0 and (fullness >= SETTLED_GROWTH or waited >= SETTLED_SECONDS)
        return stream.fresh_tracks > (0 if waited >= REPARTITION_SECONDS else window_size // REPARTITION_SHARE)
