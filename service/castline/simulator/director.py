"""Decides who is on screen when: scenes, and the takes between their cuts."""

import random
from collections.abc import Iterator
from typing import NamedTuple

POOR_FACES = 0.15
PASSERS_BY = 0.07
LONG_TAKES = 0.08


class Face(NamedTuple):
    """A person in the frame. `centre` and `size` are fractions of the frame's width and height."""

    person: str
    quality: float
    centre: float
    size: float


class Take(NamedTuple):
    """What the camera shows from one cut to the next."""

    seconds: float
    faces: list[Face]


class Director:
    """Casts scenes from a few leads and a pool of guests, and cuts them as a conversation is cut."""

    def __init__(self, seed: int, *, leads: int, people: int, new_guests: float, cuts: int) -> None:
        self._random = random.Random(seed)
        self._leads = [f"lead-{number}" for number in range(leads)]
        self._billing = [1 / (rank + 2) for rank in range(leads)]
        self._pool = people - leads
        self._new_guests = new_guests
        self._cuts = cuts
        # Streams of one cast start at different places in the pool, so that they don't all book the same guest.
        self._first_guest = self._random.randrange(people)
        self._guests_met = 0

    def scenes(self) -> Iterator[list[Take]]:
        while True:
            company = self._company()
            cuts = self._random.randint((self._cuts + 1) // 2, self._cuts * 3 // 2)
            scenery = Take(self._random.uniform(0.8, 2.5), [])
            yield [*self._conversation(company, cuts), scenery]

    def _company(self) -> list[str]:
        leads = self._random.choices(self._leads, self._billing, k=self._random.randint(2, 3))
        guests = [self._guest() for _ in range(self._random.randint(1, 2))] if self._pool else []
        company = list(dict.fromkeys(leads + guests))
        self._random.shuffle(company)
        return company

    def _guest(self) -> str:
        if self._guests_met == 0 or self._random.random() < self._new_guests:
            turn = self._guests_met
            self._guests_met += 1
        else:
            turn = self._random.randrange(self._guests_met)
        return f"guest-{(self._first_guest + turn) % self._pool}"

    def _conversation(self, company: list[str], cuts: int) -> Iterator[Take]:
        """A wide shot of everybody, then shot and reverse shot, with two-shots and changes of partner."""
        yield self._take(company)
        talking, waiting = company[:2], company[2:]
        for _ in range(cuts - 1):
            yield self._take(talking if self._random.random() < 0.25 else talking[:1])
            talking.reverse()
            if waiting and self._random.random() < 0.35:
                waiting.append(talking[0])
                talking[0] = waiting.pop(0)

    def _take(self, framed: list[str]) -> Take:
        uniform = self._random.uniform
        size = 0.42 / len(framed) ** 0.6
        faces = [
            Face(person, self._quality(), (place + uniform(0.4, 0.6)) / len(framed), size)
            for place, person in enumerate(framed)
        ]
        if self._random.random() < LONG_TAKES:
            return Take(uniform(5, 14), faces)
        if self._random.random() < PASSERS_BY:
            stranger = f"passer-by-{self._random.getrandbits(48):x}"
            faces.append(Face(stranger, uniform(0.15, 0.6), self._random.choice((0.04, 0.96)), 0.07))
            return Take(uniform(0.8, 1.8), faces)
        return Take(uniform(0.8, 3.6), faces)

    def _quality(self) -> float:
        if self._random.random() < POOR_FACES:
            return self._random.uniform(0.1, 0.45)
        return self._random.triangular(0.6, 1.0, 0.9)
