"""The clusterer's role, on any transport: one engine for each cast, fed in batches."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from castline import metrics
from castline.cast import Engine
from castline.errors import CastlineError, MessageError
from castline.messages import Assigned, Enrolled, Erased, Face, Message, Shot, Submission, Update, letters
from castline.messages.directory import Instruction
from castline.messages.letters import Letter
from castline.messages.schedule import SchedulePiece
from castline.messages.sign_outs import SignOut
from castline.settings import Settings

MAX_CASTS = 10_000


class EngineError(Exception):
    """A fault in Castline stopped the message at `index` half-way, so its batch must be rolled back."""

    def __init__(self, index: int) -> None:
        super().__init__(f"the engine failed on message {index} of a batch")
        self.index = index


@dataclass
class Batch:
    """What a run of messages led to."""

    refusals: list[str | None] = field(default_factory=list)
    """For each message, why it was refused, if it was."""
    updates: list[Update] = field(default_factory=list)
    faces: list[Face] = field(default_factory=list)
    """New ones and erased ones, in order."""
    letters: list[Letter] = field(default_factory=list)
    """For the directory, the schedule and the list of sign-outs."""
    engines: dict[str, Engine] = field(default_factory=dict)
    """The engines that changed, by cast."""
    shots: int = 0
    tracks: int = 0
    relabels: int = 0

    def count(self) -> None:
        """Add the batch to the metrics, once it is committed."""
        metrics.SHOTS.inc(self.shots)
        metrics.TRACKS.inc(self.tracks)
        metrics.RELABELS.inc(self.relabels)


class Clusterer:
    def __init__(self, settings: Settings, saved: Callable[[str], Mapping[bytes, bytes]] = lambda cast: {}) -> None:
        """`saved` gives a cast's stored records, which are none for a new cast."""
        self._settings, self._saved = settings, saved
        self._engines: dict[str, Engine] = {}
        _OPEN.add(self)

    def restore(self, cast: str, saved: Mapping[bytes, bytes]) -> None:
        self._engines[cast] = Engine(cast, self._settings, saved)

    def handle(self, messages: Sequence[Submission]) -> Batch:
        batch = Batch()
        for index, message in enumerate(messages):
            try:
                if isinstance(message, Instruction):
                    batch.letters += letters.of_instruction(message)
                elif isinstance(message, SchedulePiece):
                    batch.letters.append(letters.of_schedule(message))
                elif isinstance(message, SignOut):
                    batch.letters.append(letters.of_sign_out(message))
                else:
                    self._handle(self._engine(message.cast_name), message, batch)
            except MessageError as error:
                batch.refusals.append(str(error))
            except (CastlineError, MemoryError):
                raise
            except Exception as error:
                raise EngineError(index) from error
            else:
                batch.refusals.append(None)
        return batch

    def forget(self, casts: Iterable[str]) -> None:
        """Drop engines that are ahead of their last commit. Each is restored when it is next needed."""
        for cast in casts:
            self._engines.pop(cast, None)

    def close(self) -> None:
        _OPEN.discard(self)

    def headcounts(self) -> list[int]:
        """The number of people in each cast. Any thread may ask."""
        return [engine.headcount for engine in list(self._engines.values())]

    def _engine(self, cast: str) -> Engine:
        if cast not in self._engines:
            if len(self._engines) >= MAX_CASTS:
                raise MessageError(f"there are {MAX_CASTS} casts here; reuse a cast name, or spread the casts out")
            self.restore(cast, self._saved(cast))
        return self._engines[cast]

    @staticmethod
    def _handle(engine: Engine, message: Message, batch: Batch) -> None:
        started, repartitions, relabels = time.perf_counter(), engine.repartitions, engine.relabels
        if not (updates := engine.handle(message)):
            return
        if engine.repartitions > repartitions:
            metrics.REPARTITION.observe(time.perf_counter() - started)
        taken = {update.track for update in updates if type(update) is Assigned}
        taken.update(update.photo for update in updates if type(update) is Enrolled)
        faces = [face for face in message.faces() if face.track in taken]
        if isinstance(message, Shot):
            batch.shots += 1
            batch.tracks += len(faces)
        batch.relabels += engine.relabels - relabels
        batch.updates += updates
        batch.faces += faces
        batch.faces += (Face(engine.cast, key) for update in updates if type(update) is Erased for key in update.tracks)
        batch.letters += map(letters.of_bulletin, engine.take_bulletins())
        batch.engines[engine.cast] = engine


_OPEN: set[Clusterer] = set()
metrics.CASTS.set_function(lambda: sum(len(clusterer.headcounts()) for clusterer in list(_OPEN)))
metrics.PEOPLE.set_function(lambda: sum(sum(clusterer.headcounts()) for clusterer in list(_OPEN)))
