"""The two neural networks behind one interface, and their back end on ONNX Runtime."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

import numpy as np
import onnx
import onnxruntime

from castline.errors import CastlineError
from castline.messages.shots import MAX_DIMENSION
from castline.vision import align
from castline.vision.arrays import Floats, Image
from castline.vision.detect import OUTPUTS, Detection, detections, detector_input
from castline.vision.packs import Model, Pack


class Networks(Protocol):
    """Both methods take batches, and may be called from several threads at once."""

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        """The faces in each image."""

    def embed(self, crops: Sequence[Image]) -> list[Floats]:
        """An embedding of each aligned face, at any scale."""


class OnnxNetworks:
    """Runs a pack on the CPU, in the calling thread. Both models are tried at once, so a wrong one fails early."""

    def __init__(self, pack: Pack) -> None:
        self._spec = pack.manifest.embedder
        grey = np.full((align.SIDE, align.SIDE, 3), 128, np.uint8)
        with _tried(pack.detector, "a YuNet detector"):
            self._detector = _session(_for_any_size(pack.detector.content))
            self.detect([grey])
        with _tried(pack.embedder, f"an embedder of {align.SIDE}x{align.SIDE} faces"):
            self._embedder = _session(pack.embedder.content)
            [embedding] = self.embed([grey])
            if not (2 <= embedding.size <= MAX_DIMENSION and np.isfinite(embedding).all() and embedding.any()):
                raise ValueError(f"its output must be 2 to {MAX_DIMENSION} finite numbers, not all zero")

    def detect(self, images: Sequence[Image]) -> list[list[Detection]]:
        return [self._detect(image) for image in images]

    def embed(self, crops: Sequence[Image]) -> list[Floats]:
        return [self._embed(crop) for crop in crops]

    def _detect(self, image: Image) -> list[Detection]:
        outputs = _run(self._detector, detector_input(image), OUTPUTS)
        return detections(dict(zip(OUTPUTS, outputs, strict=True)), image)

    def _embed(self, crop: Image) -> Floats:
        pixels = crop[..., ::-1] if self._spec.channels == "rgb" else crop
        tensor = ((pixels - np.array(self._spec.mean)) / self._spec.std).transpose(2, 0, 1)
        return _run(self._embedder, np.ascontiguousarray(tensor[None], np.float32))[0].ravel()


@contextmanager
def _tried(model: Model, role: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The errors of ONNX Runtime and protobuf share no narrower base.
        cause = " ".join(str(error).split())
        raise CastlineError(f"{model.path}: does not run as {role} ({cause}); name one in pack.toml") from error


def _for_any_size(content: bytes) -> bytes:
    """YuNet declares 640x640, but is convolutional throughout."""
    model = onnx.load_from_string(content)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    *_, height, width = model.graph.input[0].type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    return bytes(model.SerializeToString())


def _session(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The other cores decode, or serve other videos.
    options.log_severity_level = 4  # What it would log also comes as an exception.
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def _run(session: onnxruntime.InferenceSession, tensor: Floats, outputs: list[str] | None = None) -> list[Floats]:
    return list(session.run(outputs, {session.get_inputs()[0].name: tensor}))
