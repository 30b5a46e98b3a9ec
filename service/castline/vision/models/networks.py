"""What the worker asks of a back end that runs a pack's two networks."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from castline.errors import CastlineError
from castline.messages.shots import MAX_DIMENSION
from castline.vision.arrays import Floats, Image
from castline.vision.faces.align import SIDE, Aligned
from castline.vision.faces.detect import Detection
from castline.vision.models.packs import Model

Found = tuple[Detection, Aligned]
GREY = np.full((SIDE, SIDE, 3), 128, np.uint8)
DETECTOR, EMBEDDER = "a YuNet detector", f"an embedder of {SIDE}x{SIDE} faces"


class Networks(Protocol):
    """Both methods take batches, and may be called from several threads at once."""

    device: str

    def find(self, images: Sequence[Image], side: int, copies: Iterable[Image] = ()) -> list[list[Found]]:
        """The faces in each image. They are sought in a copy shrunk to `side`, and cut from the image itself.

        A back end may save itself work with `copies`, which yields such a copy of each image when asked.
        """

    def embed(self, faces: Sequence[Aligned]) -> list[Floats]:
        """An embedding of each face, at any scale."""


@contextmanager
def tried(model: Model, role: str) -> Iterator[None]:
    """A back end runs both models once as it loads them, so that a wrong one fails early and by name."""
    try:
        yield
    except CastlineError:
        raise
    except Exception as error:  # The errors of ONNX Runtime, torch and protobuf share no narrower base.
        cause = " ".join(str(error).split())
        raise CastlineError(f"{model.path}: does not run as {role} ({cause}); name one in pack.toml") from error


def try_embedder(networks: Networks) -> None:
    [embedding] = networks.embed([Aligned(GREY, zoom=1, misfit=0)])
    if not (2 <= embedding.size <= MAX_DIMENSION and np.isfinite(embedding).all() and embedding.any()):
        raise ValueError(f"its output must be 2 to {MAX_DIMENSION} finite numbers, not all zero")
