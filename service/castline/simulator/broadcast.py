"""Turns a director's scenes into the shots that a worker would send."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import islice, pairwise

from castline.errors import CastlineError
from castline.messages import Box, Shot, Track
from castline.simulator.avatars import avatar
from castline.simulator.director import Director, Face, Take
from castline.simulator.embedder import Embedder
from castline.simulator.seeds import seed_of

MODEL = "simulated"
PIECE_SECONDS = 2.0
FRAME_RATE = 25
ASPECT = 16 / 9

_GIVEN = "Alex Ari Bo Cam Dani Eli Jo Kai Lee Lou Max Noa Pat Ren Robin Sam Sasha Tal Val Yael".split()  # noqa: SIM905
_FAMILY = "Cue Demo Example Fable Frame Pilot Pixel Reel Sample Sketch Slate Story".split()  # noqa: SIM905

Embedding = list[float]


def true_person(track: str) -> str:
    """Who a simulated track shows: `lead-N`, `guest-N` or `passer-by-N`. The answer is written in the track's id."""
    return track.rpartition("=")[2]


def made_up_name(world: int, person: str) -> str:
    given, family = divmod(seed_of(world, person) % (len(_GIVEN) * len(_FAMILY)), len(_FAMILY))
    return f"{_GIVEN[given]} {_FAMILY[family]}"


@dataclass(frozen=True)
class Broadcast:
    """An endless stream of shots, the same each time that it is iterated.

    Streams with the same `seed` and `cast` show the same people in different scenes.

    >>> shot = next(iter(Broadcast("news", seed=1)))
    >>> shot.model, shot.start
    ('simulated', 0.0)
    """

    stream: str
    _: KW_ONLY
    seed: int
    cast: str | None = None
    dimension: int = 128
    start: float = 0.0
    avatars: bool = True
    people: int = 40
    """Leads and guests together. Passers-by come on top, and are each seen once."""
    leads: int = 5
    new_guests: float = 0.6
    """The chance that a scene's guest is the next one in the pool, and not one who is coming back."""
    cuts: int = 12
    """The mean number of takes in a scene. Shorter scenes bring guests sooner."""
    captions: float = 0.0
    """The share of takes that are tagged with the made-up name of someone in them."""

    def __post_init__(self) -> None:
        if not 1 <= self.leads <= self.people:
            raise CastlineError(f"leads is {self.leads} of {self.people} people; give from 1 to that many leads")
        if self.cuts < 1 or self.dimension < 2:
            raise CastlineError("cuts or dimension is too small; give at least 1 cut and 2 dimensions")

    def __iter__(self) -> Iterator[Shot]:
        world = seed_of(self.seed, self.cast or self.stream)
        channel = seed_of(world, self.stream)
        director = Director(channel, leads=self.leads, people=self.people, new_guests=self.new_guests, cuts=self.cuts)
        embedder = Embedder(world, channel, self.dimension)
        clock = self.start
        for scene in director.scenes():
            faces = [face for take in scene for face in take.faces]
            pieces = [_pieces(take) for take in scene for _ in take.faces]
            embeddings = iter(embedder.embed_scene(faces, pieces).tolist())
            for take in scene:
                by_face = [list(islice(embeddings, _pieces(take))) for _ in take.faces]
                yield from self._shots(take, clock, by_face, world, channel)
                clock += take.seconds

    def _shots(
        self, take: Take, clock: float, embeddings: list[list[Embedding]], world: int, channel: int
    ) -> Iterator[Shot]:
        pieces = _pieces(take)
        times = [round(clock + take.seconds * (piece / pieces), 3) for piece in range(pieces + 1)]
        earlier: list[Track] = []
        captioned = self.captions and take.faces and seed_of(channel, str(clock)) % 100 < 100 * self.captions
        tags = [made_up_name(world, take.faces[0].person)] if captioned else []
        for piece, (start, end) in enumerate(pairwise(times)):
            name = f"{channel:x}@{start}"
            tracks = [
                Track(
                    id=f"{name}={face.person}",
                    start=start,
                    end=end,
                    frames=round((end - start) * FRAME_RATE),
                    quality=round(face.quality, 2),
                    embedding=vectors[piece],
                    boxes=_boxes(face, start, end),
                    thumbnail=avatar(seed_of(world, face.person), face.quality) if self.avatars else None,
                )
                for face, vectors in zip(take.faces, embeddings, strict=True)
            ]
            yield Shot(
                stream=self.stream,
                cast=self.cast,
                id=name,
                start=start,
                end=end,
                model=MODEL,
                tags=tags,
                cannot_link=[],  # Pydantic would copy the default, which takes a tenth of the time.
                tracks=tracks,
                must_link=[(track.id, before.id) for track, before in zip(tracks, earlier, strict=False)],
            )
            earlier = tracks


def _pieces(take: Take) -> int:
    """How many pieces a take is sent in, leaving room for the rounding of their times."""
    return math.ceil(take.seconds / (PIECE_SECONDS - 0.002))


def _boxes(face: Face, start: float, end: float) -> list[Box]:
    width = 0.8 * face.size / ASPECT
    place = round(face.centre - width / 2, 3), round(0.4 - face.size / 2, 3), round(width, 3), round(face.size, 3)
    return [(start + step / 2, *place) for step in range(math.ceil(2 * (end - start)))]
