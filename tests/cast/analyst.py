"""A studio with an analyst, whose requests pass through a real archive on their way to the engine."""

from dataclasses import replace
from itertools import count

import numpy as np
from pydantic import TypeAdapter

from castline.archive import Archive
from castline.archive.queries import airtime, likeness
from castline.cast import Settings
from castline.clusterer import Clusterer
from castline.gateway.requests import TaggedRequest, corrections_for
from castline.messages import Enrol, Photo, parse_message
from castline.messages.api import Range
from tests.cast.studio import Reader, Studio

REQUEST = TypeAdapter(TaggedRequest)


class Analyst(Studio):
    def __init__(self, archive=None, **options):
        super().__init__(**options)
        self.archive, self.saved, self.messages = archive or Archive(), {}, []
        self._settings = Settings(**{key: options[key] for key in options.keys() & vars(Settings()).keys()})
        self.restart()

    def restart(self, **settings):
        self._settings = replace(self._settings, **settings)
        self._clusterer = Clusterer(self._settings, lambda cast: self.saved)

    def reset(self):
        """The next shot starts the cast afresh, with track ids from the beginning again."""
        Reader.__init__(self)
        self.saved, self.truth, self.numbers = {}, {}, count()
        self.restart()

    def take(self, message):
        self.messages.append(message)
        batch = self._clusterer.handle([parse_message(message.to_json())])
        assert batch.refusals == [None]
        for self.engine in batch.engines.values():
            self.saved = {key: value for key, value in (self.saved | self.engine.checkpoint()).items() if value}
        self.read(batch.updates)
        self.archive.apply(batch.updates, batch.faces)
        return batch.updates[-1] if batch.updates else None

    def send(self, shot):
        self.take(shot)
        return [track.id for track in shot.tracks]

    def compose(self, action, **fields):
        request = REQUEST.validate_python({"action": action, "id": f"c{next(self.numbers)}", **fields})
        with self.archive.reading("cast") as reading:
            return corrections_for(reading, request, "ann")

    def correct(self, action, **fields):
        """Returns the `corrected` update."""
        return [self.take(correction) for correction in self.compose(action, **fields)][-1]

    def undo(self, done):
        return self.correct("undo", correction=done.correction)

    def enrol(self, name, *faces, **answers):
        key = f"c{next(self.numbers)}"
        photos = [
            Photo(id=f"{key}-{n}", embedding=self.face(each).tolist(), quality=1.0) for n, each in enumerate(faces)
        ]
        return self.take(
            Enrol(cast="cast", id=key, by="ann", at=0, name=name, model="made-up", photos=photos, **answers)
        )

    def identity(self, name):
        """`ada~2` looks much like `ada`, and `ada+2` somewhat."""
        for mark, likeness_ in ("~", 0.8), ("+", 0.42):
            if mark in name:
                own = super().identity(name.partition(mark)[0])
                return likeness_ * own + np.sqrt(1 - likeness_**2) * super().identity(name)
        return super().identity(name)

    def tracks_of(self, name):
        return [track for track, shown in self.truth.items() if shown == name]

    def card(self, person):
        return self.archive.person("cast", person)

    def appearances_of(self, person):
        with self.archive.reading("cast") as reading:
            return [each.id for each in airtime.appearances(reading, person, Range(), 0, 5000).appearances]

    def duplicates(self):
        with self.archive.reading("cast") as reading:
            return [{each.person.id, each.into.id} for each in likeness.duplicates(reading, 20)]
