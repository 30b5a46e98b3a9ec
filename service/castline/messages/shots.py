"""The input message: one shot of one stream, with the face tracks seen in it."""

import base64
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict, model_validator

from castline.messages.faces import Face, packed_boxes
from castline.messages.media import Names

MAX_TRACKS = 500
MAX_DIMENSION = 8192
MAX_CUE_DIMENSION = 1024
MAX_LINKS = 10_000
MAX_BREAKS = 1000
MAX_THUMBNAIL_CHARACTERS = 1_000_000
MAX_SECONDS = 1e11  # Unix time in milliseconds is past this, and Unix time in seconds is far below.
MAX_SHOT_DAYS = 7
MAX_OVERHANG_SECONDS = 300
"""How far a track may reach outside its shot: a producer may send a track whole, with the shot in which it ends."""

Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Number = Annotated[float, Strict()]
Seconds = Annotated[Number, Field(ge=-MAX_SECONDS, le=MAX_SECONDS)]
Links = Annotated[list[tuple[Name, Name]], Field(max_length=MAX_LINKS)]
Box = tuple[Number, Number, Number, Number, Number]
"""Time, then left, top, width and height as fractions of the displayed frame."""


def _has_direction(embedding: list[float]) -> list[float]:
    if not any(embedding):
        raise ValueError("is all zeros; leave out a track whose face could not be embedded")
    return embedding


def _describes_something(cue: list[float]) -> list[float]:
    if not any(cue):
        raise ValueError("is all zeros; leave out a cue that could not be measured")
    return cue


def _is_jpeg(thumbnail: str) -> str:
    try:
        image = base64.b64decode(thumbnail, validate=True)
    except ValueError:
        image = b""
    if not image.startswith(b"\xff\xd8"):
        raise ValueError("is not a base64 JPEG; encode the image's bytes with standard base64, or leave it out")
    return thumbnail


Embedding = Annotated[list[Number], Field(min_length=2, max_length=MAX_DIMENSION), AfterValidator(_has_direction)]
Cue = Annotated[
    list[Number],
    Field(min_length=2, max_length=MAX_CUE_DIMENSION, description="Compared by cosine, within a scene."),
    AfterValidator(_describes_something),
]
CUES = ("clothes", "hair")
"""The fields of a track that describe more than its face."""
Quality = Annotated[Number, Field(ge=0, le=1)]
Thumbnail = Annotated[str, Field(max_length=MAX_THUMBNAIL_CHARACTERS), AfterValidator(_is_jpeg)]


class Span(BaseModel):
    """The half-open span `[start, end)`, in seconds on a stream's own clock."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)

    start: Seconds
    end: Seconds

    @model_validator(mode="after")
    def _runs_forwards(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"ends at {self.end}, before its start at {self.start}; swap or correct the two times")
        return self


class NameCaption(BaseModel, frozen=True, allow_inf_nan=False, hide_input_in_errors=True):
    """A name that the picture printed for a face."""

    name: Name = Field(repr=False)
    role: Name | None = Field(default=None, repr=False, description="The line that goes with it, such as a job.")
    confidence: Quality = Field(description="The chance that it is a name, is read right, and is this face's.")
    time: Seconds = Field(description="That of a frame which shows both.")


class Track(Span):
    """One face through consecutive frames."""

    id: Name
    embedding: Embedding = Field(repr=False)
    frames: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    quality: Quality | None = None
    boxes: list[Box] = []
    thumbnail: Thumbnail | None = Field(default=None, repr=False)
    still: Annotated[bool, Strict()] | None = Field(
        default=None, description="The face is in a photograph, a poster or a graphic."
    )
    clothes: Cue | None = Field(default=None, repr=False)
    hair: Cue | None = Field(default=None, repr=False)
    caption: NameCaption | None = None


class KeptFrame(BaseModel, frozen=True, allow_inf_nan=False):
    """A full frame that the worker has put in the media store. It shows the tracks that have a box at its time."""

    time: Seconds
    hour: int = Field(ge=0, lt=2**31, description="When it was written, in hours of Unix time.")
    id: str = Field(pattern="^[0-9a-f]{16}$")


class Shot(Span):
    """A stretch of one stream with no cut in it. A shot with no tracks shows that the feed is alive."""

    v: Literal[1] = 1
    type: Literal["shot"] = "shot"
    stream: Name
    cast: Name | None = None
    id: Name
    model: Name
    tags: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=1000)] = []
    tracks: Annotated[list[Track], Field(max_length=MAX_TRACKS)]
    must_link: Links = []
    cannot_link: Links = []
    frames: Annotated[list[KeptFrame], Field(max_length=MAX_TRACKS)] | None = None
    breaks: Annotated[list[Span], Field(max_length=MAX_BREAKS)] | None = Field(
        default=None, description="The parts of the shot that the broadcaster signals as advert breaks."
    )

    @model_validator(mode="after")
    def _tracks_agree(self) -> Self:
        if len({track.id for track in self.tracks}) < len(self.tracks):
            [(repeated, _)] = Counter(track.id for track in self.tracks).most_common(1)
            raise ValueError(f"holds track {repeated!r} more than once; give each track its own id")
        if len(sizes := {len(track.embedding) for track in self.tracks}) > 1:
            raise ValueError(f"mixes embeddings of dimensions {sorted(sizes)}; embed every track with one model")
        for first, second in self.cannot_link:
            if first == second:
                raise ValueError(f"cannot-links track {first!r} to itself; remove that link")
        return self

    @model_validator(mode="after")
    def _keeps_to_one_clock(self) -> Self:
        if self.end - self.start > MAX_SHOT_DAYS * 86_400:
            raise ValueError(
                f"runs from {self.start} to {self.end}, which is over {MAX_SHOT_DAYS} days; "
                "give both times in seconds on the stream's own clock, or send the shot in pieces"
            )
        earliest, latest = self.start - MAX_OVERHANG_SECONDS, self.end + MAX_OVERHANG_SECONDS
        for track in self.tracks:
            if track.start < earliest or track.end > latest:
                raise ValueError(
                    f"runs from {self.start} to {self.end}, but its track {track.id!r} from {track.start} to "
                    f"{track.end}, over {MAX_OVERHANG_SECONDS} s outside it; give the times of both on the stream's "
                    "own clock, or widen the shot to hold the track"
                )
        return self

    @property
    def cast_name(self) -> str:
        """The cast that this shot belongs to: by default, its stream."""
        return self.cast or self.stream

    def faces(self) -> Iterator[Face]:
        cast = self.cast_name
        frames = {each.time: Names.of(cast, self.stream).frame(each.hour, each.id) for each in self.frames or ()}
        for track in self.tracks:
            face = Face.of(cast, track.id, track.embedding, base64.b64decode(track.thumbnail or "") or None)
            shown = {frames[box[0]]: box for box in track.boxes if box[0] in frames}
            caption = track.caption.model_dump_json().encode() if track.caption else None
            yield face._replace(boxes=packed_boxes(track.boxes), frames=tuple(shown.items()), caption=caption)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_none=True)
