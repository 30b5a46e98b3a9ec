"""Turns the faces that callers give, as photos or embeddings, into embeddings."""

import math
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol, Self, runtime_checkable

from pydantic import Base64Bytes, BaseModel, Field, model_validator

from castline.errors import CastlineError, InvalidError
from castline.messages import Photo, Track
from castline.messages.corrections import MAX_PHOTO_BYTES
from castline.messages.shots import Embedding

WAIT_SECONDS = 10.0
BYSTANDER = 0.5
"""A second face of over this share of the largest one's area leaves it open whom a photo shows."""


class PhotoReader(Protocol):
    model: str

    def faces_in(self, image_bytes: bytes) -> list[Track]:
        """The largest first. Raise `CastlineError` if the bytes are no image."""


@runtime_checkable
class Cropping(Protocol):
    """A reader that can cut out more of a photo than a thumbnail, for the gallery to keep."""

    def head_and_shoulders(self, image_bytes: bytes, face: Track) -> Track: ...


class GivenFace(BaseModel, extra="forbid", allow_inf_nan=False):
    """One of the two."""

    photo: Base64Bytes | None = Field(default=None, repr=False, description="A JPEG, PNG or WebP image, in base64.")
    embedding: Embedding | None = Field(default=None, repr=False, description="From the cast's own model.")

    @model_validator(mode="after")
    def _is_one(self) -> Self:
        if (self.photo is None) == (self.embedding is None):
            raise ValueError("it needs either a photo or an embedding; give one of the two")
        if len(self.photo or b"") > MAX_PHOTO_BYTES:
            raise ValueError(f"it has a photo of over {MAX_PHOTO_BYTES >> 20} MiB; send a smaller one")
        return self


class Embedder:
    """Reads one photo at a time, since each may take much memory."""

    def __init__(self, reader: Callable[[], PhotoReader] | None) -> None:
        self._reader, self._turn = reader, threading.Lock()

    @property
    def model(self) -> str:
        with self._reading(None) as reader:
            return reader.model

    def embed(
        self, face: GivenFace, model: str | None, *, alone: bool, to_keep: bool = False
    ) -> tuple[Photo, str | None]:
        """Of the largest face. Also returns the model, which a photo settles if none is given."""
        name = f"photo-{uuid.uuid4().hex}"
        if face.embedding:
            return Photo(id=name, embedding=face.embedding, quality=1.0), model
        with self._reading(model) as reader:
            found, *others = _faces_in(face.photo or b"", reader)
            if alone and any(_area(other) > BYSTANDER * _area(found) for other in others):
                raise InvalidError("the photo shows several people; crop it to the one to enrol")
            if to_keep and isinstance(reader, Cropping):
                found = reader.head_and_shoulders(face.photo or b"", found)
        return Photo(id=name, embedding=found.embedding, quality=found.quality, thumbnail=found.thumbnail), reader.model

    def faces_in(self, photo: bytes, model: str | None = None) -> list[Track]:
        """At least one, the largest first."""
        with self._reading(model) as reader:
            return _faces_in(photo, reader)

    @contextmanager
    def _reading(self, model: str | None) -> Iterator[PhotoReader]:
        if self._reader is None:
            raise InvalidError("this gateway has no face models, so it cannot read a photo; send an embedding")
        if not self._turn.acquire(timeout=WAIT_SECONDS):
            raise CastlineError("too many photos are waiting to be read; send this one again shortly")
        try:
            if model not in (None, (reader := self._reader()).model):
                raise InvalidError(
                    f"the cast's faces come from model {model!r}, and this gateway has {reader.model!r}; "
                    "start it with the same --models as the workers, or send an embedding"
                )
            yield reader
        finally:
            self._turn.release()


def _faces_in(photo: bytes, reader: PhotoReader) -> list[Track]:
    try:
        found = reader.faces_in(photo)
    except CastlineError as error:
        raise InvalidError(str(error)) from error
    if not found:
        raise InvalidError("no face was found in the photo; send one that shows the face larger or more clearly")
    return found


def _area(face: Track) -> float:
    return math.prod(face.boxes[0][3:])
