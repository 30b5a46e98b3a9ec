"""The back end on ONNX Runtime and OpenCV."""

from collections.abc import Iterable, Sequence

import numpy as np
import onnxruntime

from castline.vision.arrays import Floats, Image
from castline.vision.faces.align import SIDE, Aligned, align
from castline.vision.faces.detect import OUTPUTS, Detection, detections, detector_input
from castline.vision.models.graph_edits import for_any_size, with_fixed_weights
from castline.vision.models.networks import DETECTOR, EMBEDDER, GREY, Found, tried, try_embedder
from castline.vision.models.packs import Pack
from castline.vision.pictures.sizes import averaged


class OnnxNetworks:
    """Runs a pack on the CPU, in the calling thread."""

    device = "cpu"

    def __init__(self, pack: Pack) -> None:
        spec = pack.manifest.embedder
        self._channel_step = -1 if spec.channels == "rgb" else 1
        self._mean, self._std = (np.array(values, np.float32)[:, None, None] for values in (spec.mean, spec.std))
        with tried(pack.detector, DETECTOR):
            self._detector = session(for_any_size(pack.detector.content))
            self.find([GREY], SIDE)
        with tried(pack.embedder, EMBEDDER):
            self._embedder = session(with_fixed_weights(pack.embedder.content))
            try_embedder(self)

    def find(self, images: Sequence[Image], side: int, copies: Iterable[Image] = ()) -> list[list[Found]]:
        return [
            [(face, align(image, face.landmarks * image.shape[1::-1])) for face in self.detect(copy)]
            for image, copy in zip(images, copies or (averaged(image, side) for image in images), strict=True)
        ]

    def detect(self, image: Image) -> list[Detection]:
        outputs = run(self._detector, detector_input(image), OUTPUTS)
        return detections(dict(zip(OUTPUTS, outputs, strict=True)), image)

    def embed(self, faces: Sequence[Aligned]) -> list[Floats]:
        planes = (face.crop.transpose(2, 0, 1)[:: self._channel_step].astype(np.float32, "C") for face in faces)
        return [run(self._embedder, ((pixels - self._mean) / self._std)[None])[0].ravel() for pixels in planes]


def session(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The other cores run the other stages, or serve other videos.
    options.log_severity_level = 4  # What it would log also comes as an exception.
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def run(session: onnxruntime.InferenceSession, tensor: Floats, outputs: list[str] | None = None) -> list[Floats]:
    return list(session.run(outputs, {session.get_inputs()[0].name: tensor}))
