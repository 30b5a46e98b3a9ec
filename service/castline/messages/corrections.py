"""What an analyst tells a cast. Corrections travel with the shots, so they keep their order and survive a replay."""

import base64
import re
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, model_validator

from castline.messages.faces import Face
from castline.messages.shots import Embedding, Name, Quality, Seconds, Span, Thumbnail

MAX_CARRIED_TRACKS = 30_000
MAX_ERASED_TRACKS = 30_000
MAX_REMAINDERS = 200
MAX_SAMPLES = 64
MAX_ORIGINS = 1000
MAX_PHOTOS = 20
MAX_PHOTO_BYTES = 16 * 2**20
KEPT_CORRECTIONS = 1000
"""So many of a cast's latest corrections can be undone, and are known when they come again."""
MOVES = "split", "not_this_person", "not_a_face"
"""The actions that can take appearances from a person."""
AUTOMATIC = "Castline (automatic)"
"""Signs the names that Castline accepts by itself."""
NO_PERSON = "p0"
"""An erasure of this id takes only a name, from a cast in which its bearer has not been."""
STALE = "that view is out of date"
"""Begins the reason of a correction that is refused for its `as_of`."""

PersonName = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")
]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Sample(Model):
    """A track's face, from the cold store."""

    id: Name
    embedding: Embedding = Field(repr=False)
    quality: Quality | None = None


class Photo(Sample):
    thumbnail: Thumbnail | None = Field(default=None, repr=False)


class Carried(Span):
    """A track as its latest `assigned` gave it. The engine may have let go of it long ago."""

    id: Name
    person: Name
    stream: Name
    appearance: Name
    quality: Quality | None = None
    still: bool | None = None
    confidence: float | None = Field(default=None, ge=0, le=1, description="The one that an undo gives back to it.")
    embedding: Embedding | None = Field(default=None, repr=False, description="One for each appearance is enough.")

    def sample(self) -> Sample:
        return Sample(id=self.id, embedding=self.embedding or [], quality=self.quality)


class Remainder(Model):
    """What a person keeps when tracks leave them. Their looks are built again from these faces."""

    person: Name
    appearances: int = Field(ge=0, lt=2**31)
    faces: list[Sample] = Field(default=[], max_length=MAX_SAMPLES)


class Origin(Model):
    """Where an appearance was before a correction moved it. The trail keeps it, so that an undo can tell."""

    appearance: Name
    person: Name = Field(description="The id that it was assigned to.")
    seq: int = Field(ge=0, lt=2**63, description="When it was assigned to that id.")
    confidence: float | None = Field(default=None, ge=0, le=1)


class Kept(Span):
    """The other tags of a `tagged` update that an erasure blanks. They are published again, in a new one."""

    stream: Name
    tags: list[Annotated[str, Field(max_length=1000)]] = Field(min_length=1, max_length=100, repr=False)


class BaseCorrection(Model):
    v: Literal[1] = 1
    type: Literal["correction"] = "correction"
    cast: Name
    id: Name = Field(description="Unique in the cast. A correction that is sent again changes nothing.")
    by: Name
    at: Seconds = Field(description="Unix time.")
    as_of: int | None = Field(
        default=None,
        ge=0,
        description="A `seq` of the cast. It is refused if one of its people was merged or corrected after that.",
    )

    @property
    def cast_name(self) -> str:
        return self.cast

    @property
    def dimension(self) -> int:
        """That of the embeddings which it brings, or 0."""
        return len(next(self._embeddings(), ()))

    def _embeddings(self) -> Iterator[list[float]]:
        return iter(())

    @model_validator(mode="after")
    def _embeddings_agree(self) -> Self:
        if len(sizes := set(map(len, self._embeddings()))) > 1:
            raise ValueError(f"mixes embeddings of dimensions {sorted(sizes)}; embed every face with one model")
        return self

    def faces(self) -> Iterator[Face]:
        return iter(())

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)


class OfPerson(BaseCorrection):
    person: Name


class Carrying(BaseCorrection):
    """A correction that moves whole appearances, and brings their tracks along."""

    tracks: list[Carried] = Field(default=[], max_length=MAX_CARRIED_TRACKS)
    remainders: list[Remainder] = Field(default=[], max_length=MAX_REMAINDERS)
    origins: list[Origin] = Field(default=[], max_length=MAX_ORIGINS)

    def _embeddings(self) -> Iterator[list[float]]:
        yield from (track.embedding for track in self.tracks if track.embedding)
        yield from (face.embedding for remainder in self.remainders for face in remainder.faces)


class Rename(OfPerson):
    action: Literal["name"] = "name"
    name: PersonName | None = Field(default=None, description="Without one, the name is taken away.")
    role: Name | None = Field(default=None, repr=False, description="The line that was printed with the name.")

    @property
    def automatic(self) -> bool:
        """Then it is refused if the person has ever had a name, or the cast has ever had this one."""
        return self.by == AUTOMATIC


class RejectName(OfPerson):
    """A suggested name is not theirs. Only the trail keeps this."""

    action: Literal["reject_name"] = "reject_name"
    digest: Name = Field(description="Stands for the name, which stays out of the log.")


class Merge(OfPerson):
    action: Literal["merge"] = "merge"
    into: Name
    force: bool = Field(default=False, description="Even if they were on screen together or have different names.")


class Distinct(OfPerson):
    """These two are not one person, and never merge by themselves."""

    action: Literal["distinct"] = "distinct"
    other: Name


class Split(OfPerson, Carrying):
    """The tracks show one other person."""

    action: Literal["split"] = "split"


class NotThisPerson(OfPerson, Carrying):
    """Each appearance goes to whoever else it fits, or to someone new."""

    action: Literal["not_this_person"] = "not_this_person"
    to: Name | None = Field(default=None, description="This person gets them all.")


class NotAFace(OfPerson, Carrying):
    """The tracks, or without any the whole person, are junk. What looks like them stays off the list too."""

    action: Literal["not_a_face"] = "not_a_face"
    not_a_face: bool = Field(default=True, description="False makes the whole person a face again.")


class Hide(OfPerson):
    action: Literal["hide"] = "hide"
    hidden: bool = True


class Watch(OfPerson):
    """Put a person on the watchlist, or take them off."""

    action: Literal["watch"] = "watch"
    watched: bool = True


class Enrol(BaseCorrection):
    """Name and watch whoever these photos show, whether or not they have been on air."""

    action: Literal["enrol"] = "enrol"
    name: PersonName
    model: Name
    photos: list[Photo] = Field(min_length=1, max_length=MAX_PHOTOS)
    force: bool = Field(default=False, description="Go by the name, even if the face plainly disagrees with it.")
    person: Name | None = Field(default=None, description="The photos show this person, who keeps any name they have.")

    def _embeddings(self) -> Iterator[list[float]]:
        return (photo.embedding for photo in self.photos)

    def faces(self) -> Iterator[Face]:
        for photo in self.photos:
            yield Face.of(self.cast, photo.id, photo.embedding, base64.b64decode(photo.thumbnail or "") or None)


class Erase(OfPerson):
    """Forget a person for good. More tracks than fit in one message may follow in others, under the same person."""

    action: Literal["erase"] = "erase"
    tracks: list[Name] = Field(default=[], max_length=MAX_ERASED_TRACKS)
    misnamed: list[Name] = Field(
        default=[], max_length=MAX_ERASED_TRACKS, description="Others' tracks whose caption names them. Those faces go."
    )
    captions: list[Annotated[int, Field(ge=1, lt=2**63)]] = Field(
        default=[], max_length=MAX_ERASED_TRACKS, description="The `seq` of each update that names them."
    )
    kept: list[Kept] = Field(default=[], max_length=MAX_ERASED_TRACKS)
    known: list[Name] | None = Field(
        default=None,
        max_length=MAX_ERASED_TRACKS,
        description="The ids of the erasures that `captions` and `kept` allow for. After any other, this is refused.",
    )

    @property
    def is_of_an_earlier_life(self) -> bool:
        """An id such as `p3~1` is of someone from before a reset, whom only the archive knows."""
        return bool(re.fullmatch(r"p\d+~\d{1,9}", self.person))


class Undo(Carrying):
    """To undo a move or a merge, it carries the tracks that go back."""

    action: Literal["undo"] = "undo"
    correction: Name
    overlapping: list[Name] = Field(
        default=[],
        max_length=KEPT_CORRECTIONS,
        description="Later corrections that moved some of the same appearances. It is refused while one stands.",
    )


Correction = Annotated[
    Rename | RejectName | Merge | Distinct | Split | NotThisPerson | NotAFace | Hide | Watch | Enrol | Erase | Undo,
    Field(discriminator="action"),
]
CORRECTION: TypeAdapter[Correction] = TypeAdapter(Correction)
