"""Stand-ins for what lies upstream of the gateway: a writer of updates, and an intake that remembers."""

import itertools

from castline.messages import (
    Assigned,
    Corrected,
    Erased,
    Expired,
    Face,
    Listed,
    Merged,
    Named,
    Spotted,
    Started,
    Watched,
)
from castline.simulator import true_person


class Clock:
    def __init__(self):
        self.now = 0.0

    def __call__(self):
        return self.now


class Script:
    """Writes one cast's updates, numbering them as the engine does."""

    def __init__(self, cast="news", epoch="first"):
        self.cast = cast
        self._seq = itertools.count(1)
        self._ids = {}
        self.updates, self.thumbnails = [], []
        self._add(Started, model="test", epoch=epoch)

    def _add(self, kind, **fields):
        self.updates.append(kind(cast=self.cast, seq=next(self._seq), **fields))
        return self

    def assign(self, track, person, start, end, *, stream="one", appearance=None, quality=0.5, jpeg=None, **fields):
        if jpeg:
            self.thumbnails.append(Face(self.cast, track, b"vector", jpeg))
        fields |= {"stream": stream, "start": start, "end": end, "quality": quality}
        return self._add(Assigned, track=track, person=person, appearance=appearance or track, **fields)

    def watch(self, start, end, stream="one"):
        return self._add(Watched, stream=stream, start=start, end=end, since=start)

    def listed(self, person, listed=True):
        return self._add(Listed, person=person, listed=listed)

    def name(self, person, name):
        return self._add(Named, person=person, name=name, correction=None)

    def spot(self, person, track, start, stream="one"):
        return self._add(Spotted, person=person, track=track, stream=stream, start=start)

    def merge(self, person, into):
        return self._add(Merged, person=person, into=into)

    def expire(self, person):
        return self._add(Expired, person=person)

    def erase(self, person, tracks):
        for first in range(0, len(tracks), 500):
            self._add(Erased, tracks=tracks[first : first + 500], redacted=[])
        unset = dict.fromkeys(["on", "undoes", "restores", "refused", "reason"])
        return self._add(Corrected, correction="c", action="erase", by="ann", at=0, person=person, others=[], **unset)

    def show(self, person, start, end, **options):
        """A whole shot of one listed person."""
        track = f"{person}@{start}"
        return self.assign(track, person, start, end, **options).listed(person).watch(start, end)

    def simulate(self, shot):
        """What an engine that never errs would publish for a simulated shot."""
        self.thumbnails += shot.faces()
        for track in shot.tracks:
            truth = true_person(track.id)
            known = truth in self._ids
            person, appearance = self._ids.get(truth, (f"p{len(self._ids) + 1}", None))
            appearance = appearance if shot.must_link else track.id
            self._ids[truth] = person, appearance
            options = {"stream": shot.stream, "appearance": appearance, "quality": track.quality}
            self.assign(track.id, person, track.start, track.end, **options)
            if not known and not truth.startswith("passer-by"):
                self.listed(person)
        return self.watch(shot.start, shot.end, shot.stream)

    def play(self, archive):
        """Apply what has been written since the last call, as one batch."""
        batch = self.updates, self.thumbnails
        self.updates, self.thumbnails = [], []
        archive.apply(*batch)
        return self


class MemoryIntake:
    def __init__(self):
        self.shots = []
        self.failure = None
        self.is_alive = self.is_ready = True

    async def submit(self, shots):
        if self.failure:
            raise self.failure
        self.shots += [shot for shot in shots if shot.model == "test"]
        return [None if shot.model == "test" else "another model" for shot in shots]

    def alive(self):
        return self.is_alive

    def ready(self):
        return self.is_ready
