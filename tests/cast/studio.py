"""Made-up faces, and an engine with a reader that folds its updates."""

import zlib
from itertools import count

import numpy as np

from castline.cast import Engine, Settings
from castline.messages import Shot, Track
from castline.tuning import Tuning


class Reader:
    """Folds updates as a consumer would, and holds them to the contract on the way."""

    def __init__(self):
        self.updates, self.tracks, self.listed, self.gone, self.overridden = [], {}, set(), set(), set()
        self.appearances = {}

    def read(self, updates):
        for update in updates:
            self.updates.append(update)
            assert update.seq == len(self.updates)
            assert update.type == "corrected" or getattr(update, "person", None) not in self.gone
            if update.type == "assigned":
                self.tracks[update.track], self.appearances[update.track] = update.person, update.appearance
            elif update.type in ("merged", "expired"):
                into = getattr(update, "into", None)
                assert into not in self.gone
                self.tracks |= {track: into for track, person in self.tracks.items() if person == update.person}
                self.gone.add(update.person)
                self.listed.discard(update.person)
            elif update.type == "listed":
                (self.listed.add if update.listed else self.listed.remove)(update.person)
            elif update.type == "overridden":
                self.overridden.add((update.link, frozenset(update.tracks)))

    def of_type(self, kind):
        return [update for update in self.updates if update.type == kind]


def tuning(**changes):
    """`windows__appearances=12` changes that field."""
    return Tuning().but({path.replace("__", "."): value for path, value in changes.items()})


class Studio(Reader):
    """Shows named people to an engine, one shot after another."""

    def __init__(self, *, dimension=128, noise=0.6, common=0.0, scale=1.0, seed=0, **settings):
        super().__init__()
        self.engine = Engine("cast", Settings(**settings))
        self.dimension, self.noise, self.common, self.scale = dimension, noise, common, scale
        self.random, self.numbers, self.time, self.truth = np.random.default_rng(seed), count(), 0.0, {}

    def identity(self, name):
        direction = np.random.default_rng(zlib.crc32(name.encode())).standard_normal(self.dimension)
        return direction / np.linalg.norm(direction)

    def face(self, name):
        noise = self.random.standard_normal(self.dimension) / self.dimension**0.5
        return self.scale * (self.identity(name) + self.noise * noise + self.common * self.identity("everyone"))

    def shot(self, *names, seconds=2.0, at=None, quality=0.9, faces=None, continues=(), each=None, **fields):
        """A shot of these people together, each must-linked to the track that it `continues`.

        `each` holds more fields for every track.
        """
        start = self.time if at is None else at
        self.time = start + seconds if at is None else self.time
        span = {"start": start, "end": start + seconds}
        faces = map(self.face, names) if faces is None else faces
        shared = span | {"quality": quality} | (each or {})
        tracks = [Track(id=f"t{next(self.numbers)}", embedding=face.tolist(), **shared) for face in faces]
        self.truth |= {track.id: name for track, name in zip(tracks, names, strict=True)}
        links = [(track.id, earlier) for track, earlier in zip(tracks, continues, strict=False)]
        fields = {"id": f"s{next(self.numbers)}", "stream": "one", "model": "made-up", "must_link": links} | fields
        return Shot(cast="cast", tracks=tracks, **span, **fields)

    def send(self, shot):
        self.read(self.engine.handle(shot))
        return [track.id for track in shot.tracks]

    def show(self, *names, **options):
        return self.send(self.shot(*names, **options))

    def talk(self, *names, turns=5, **options):
        """Cut between close-ups of these people."""
        for name in names * turns:
            self.show(name, **options)

    def person(self, name):
        """The one person that all of a name's tracks have."""
        [person] = {self.tracks[track] for track, shown in self.truth.items() if shown == name}
        return person

    def knows(self, *names):
        """Whether each name has one person, and no two have the same."""
        return len({self.person(name) for name in names} - {None}) == len(names)

    def reasons(self):
        return [(update.link, update.reason) for update in self.of_type("overridden")]
