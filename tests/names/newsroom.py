"""A studio whose picture prints names under the faces."""

import asyncio

from castline.archive.queries import trail
from castline.archive.queries.suggestions import suggestions
from castline.messages.shots import NameCaption
from castline.runtime.accepting import Acceptor
from tests.cast.analyst import Analyst


def captioned(shot, name, role=None, confidence=0.95):
    """The shot, with a caption under its first face."""
    first, *others = shot.tracks
    caption = NameCaption(name=name, role=role, confidence=confidence, time=shot.start + 0.25)
    return shot.model_copy(update={"tracks": [first.model_copy(update={"caption": caption}), *others]})


class Newsroom(Analyst):
    def __init__(self, archive=None, **options):
        super().__init__(archive, **options)
        self.talk("mira", "leo", "host", turns=3)

    def caption(self, who, name, role=None, confidence=0.95, **options):
        return self.send(captioned(self.shot(*who.split(), **options), name, role, confidence))

    def suggestions(self):
        with self.archive.reading("cast") as reading:
            return {each.person.id: each for each in suggestions(reading)}

    def suggested(self):
        return {person: each.name for person, each in self.suggestions().items()}

    def trail(self):
        with self.archive.reading("cast") as reading:
            return trail.trail(reading, 0, 100).corrections[::-1]

    async def submit(self, messages):
        for message in messages:
            self.take(message)

    def accept_names(self, confidence=0.9):
        """As a service does that has just started."""
        asyncio.run(Acceptor(self.archive, self, confidence).catch_up())

    def name_of(self, who):
        return self.card(self.person(who)).name
