"""Which replica watches which source. Each replica works it out alone, and all agree."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from castline.errors import CastlineError
from castline.runtime.watching.sources import Named


@dataclass(frozen=True)
class Share:
    """Rendezvous hashing: a source goes to the replica that scores highest with it.

    No other source has a say in that, so a change to the list moves none. One more replica takes only those that it
    wins. A list that `is_fixed` has no changes to fear, and is dealt out evenly.
    """

    replica: int = 0
    replicas: int = 1
    is_fixed: bool = False

    def __post_init__(self) -> None:
        if self.replica >= self.replicas:
            raise CastlineError(
                f"there is no replica {self.replica} among {self.replicas}; count from 0, or raise --replicas"
            )

    def of(self, sources: Sequence[Named]) -> list[Named]:
        """Every replica has each folder, and takes its own share of the files there."""
        folders = {source for source in sources if source.is_folder and source.replica is None}
        keys = dict.fromkeys(_key(source) for source in sources if source not in folders)
        owners = {key: number if self.is_fixed else self._winner(key) for number, key in enumerate(keys)}
        pins = [(_key(source), source.replica) for source in sources if source.replica is not None]
        owners |= dict(sorted(pins, reverse=True))  # Of two for one URL, the lower counts.
        return [each for each in sources if each in folders or owners[_key(each)] % self.replicas == self.replica]

    def has_found(self, file: Named) -> bool:
        return file.replica is not None or self._winner(_key(file)) == self.replica

    def _winner(self, key: str) -> int:
        def score(replica: int) -> bytes:
            return hashlib.sha256(f"{key}\0{replica}".encode(errors="replace")).digest()

        return max(range(self.replicas), key=score)


def _key(source: Named) -> str:
    """Sources with one URL stay together, so that they can share a connection."""
    return source.location if source.is_feed else source.name
