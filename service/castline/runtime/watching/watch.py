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
        self._unfinished: set[Names] = set()

    @abstractmethod
    async def run(self) -> bool:
        """Send its shots. A failure is reported, and gives False."""

    def release(self, *, is_gone: bool) -> None:
        """Call it once `run` is over and the source has left this replica. `is_gone` says that no other takes it."""
        self._until_released.close()
        for names in list(self._unfinished) if is_gone else ():
            self._end(names)

    def _health(self, stream: str) -> Health:
        self._until_released.callback((health := Health(stream, self._rig.report)).ended)
        return health

    def _begin(self, names: Names) -> None:
        self._unfinished.add(names)
        self._rig.clerk.submit(self._rig.endings.forget, names)

    def _end(self, names: Names) -> None:
        self._unfinished.discard(names)
        self._rig.clerk.submit(self._rig.endings.note, names)
