"""The clusterer's role, on any transport: one engine for each cast, fed in batches."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from castline.cast import Engine
from castline.errors import MessageError
from castline.messages import Shot, Thumbnail, Update
from castline.settings import Settings

MAX_CASTS = 10_000


@dataclass
class Batch:
    """What a run of shots led to."""

    refusals: list[str | None] = field(default_factory=list)
    """For each shot, why it was refused, if it was."""
    updates: list[Update] = field(default_factory=list)
    thumbnails: list[Thumbnail] = field(default_factory=list)
    engines: dict[str, Engine] = field(default_factory=dict)
    """The engines that changed, by cast."""


class Clusterer:
    def __init__(self, settings: Settings, saved: Callable[[str], Mapping[bytes, bytes]]) -> None:
        """`saved` gives a cast's stored records, which are none for a new cast."""
        self._settings, self._saved = settings, saved
        self.engines: dict[str, Engine] = {}

    def engine(self, cast: str) -> Engine:
        if cast not in self.engines:
            if len(self.engines) >= MAX_CASTS:
                raise MessageError(f"this process holds {MAX_CASTS} casts; reuse a cast name, or spread the casts out")
            self.engines[cast] = Engine(cast, self._settings, self._saved(cast))
        return self.engines[cast]

    def handle(self, shots: Sequence[Shot]) -> Batch:
        batch = Batch()
        for shot in shots:
            try:
                engine = self.engine(shot.cast_name)
                updates = engine.handle(shot)
            except MessageError as error:
                batch.refusals.append(str(error))
                continue
            batch.refusals.append(None)
            if updates:
                batch.updates += updates
                batch.thumbnails += shot.thumbnails()
                batch.engines[engine.cast] = engine
        return batch

    def roll_back(self, shots: Sequence[Shot]) -> None:
        """Forget shots that could not be committed. Their casts are restored when they are next needed."""
        for shot in shots:
            self.engines.pop(shot.cast_name, None)
