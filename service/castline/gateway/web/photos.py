"""Turns the faces that a request brings into embeddings."""

from typing import Protocol

from castline.messages import Track


class PhotoReader(Protocol):
    model: str

    def faces_in(self, image_bytes: bytes) -> list[Track]:
        """The largest first. Raise `CastlineError` if the bytes are no image."""
