"""What feeds, files and folders have in common while they are on the list."""

from abc import ABC, abstractmethod
from contextlib import ExitStack

from castline.messages.media import Names
from castline.runtime.health import Health
from castline.runtime.watching.rig import Rig
from castline.runtime.watching.sources import Named


class Watch(ABC):
    def __init__(self, source: Named, rig: Rig) -> None:
        self.source, self._rig = source, rig
        self._until_released = ExitStack()
        self._healths: dict[str, Health] = {}
        self._unfinished: dict[str, Names] = {}
        """Both are by stream."""

    @abstractmethod
    async def run(self) -> bool:
        """Send its shots. A failure is reported, and gives False."""

    def release(self, *, is_gone: bool) -> None:
        """Call it once `run` is over and the source has left this replica. `is_gone` says that no other takes it."""
        self._until_released.close()
        for stream in list(self._healths):
            self._end(stream, is_gone=is_gone)

    def _health(self, stream: str) -> Health:
        if stream not in self._healths:
            self._healths[stream] = Health(stream, self._rig.report)
        return self._healths[stream]

    def _begin(self, cast: str, stream: str) -> Health:
        """From now on the stream's silence is an outage."""
        self._unfinished[stream] = names = Names.of(cast, stream)
        self._rig.clerk.submit(self._rig.endings.forget, names)
        return self._health(stream)

    def _end(self, stream: str, *, is_gone: bool = True) -> None:
        self._healths.pop(stream).ended()
        if (names := self._unfinished.pop(stream, None)) and is_gone:
            self._rig.clerk.submit(self._rig.endings.note, names)
