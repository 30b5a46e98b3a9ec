"""Runs a pack in torch. A frame goes up to the device once, and only results and small crops come back."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from castline.errors import CastlineError
from castline.vision.arrays import Floats, Image
from castline.vision.faces.align import SIDE, Aligned
from castline.vision.faces.detect import Detection
from castline.vision.gpu import geometry
from castline.vision.gpu.batcher import Batcher
from castline.vision.gpu.geometry import BOX, LANDMARKS, SCORE
from castline.vision.gpu.graph import Graph
from castline.vision.models.networks import DETECTOR, EMBEDDER, GREY, Found, tried, try_embedder
from castline.vision.models.packs import Model, Pack
from castline.vision.pictures.sizes import fitted

MAX_BATCH_PIXELS = 64 * 1280 * 720
MAX_BATCH_FACES = 256
MAX_ERROR = 0.01
"""Relative to an output's length. It leaves a cosine of 0.9999."""


class TorchNetworks:
    """Calls from all threads are batched. With `half`, the default on a GPU, each network that keeps its answers in
    half precision runs in it."""

    def __init__(self, pack: Pack, device: str, *, half: bool | None = None) -> None:
        self.device = device
        self._device = torch.device(device)
        self._half = self._device.type == "cuda" if half is None else half
        turn = threading.Lock()
        self._find, self._embed = Batcher(self._find_all, turn), Batcher(self._embed_all, turn)
        spec = pack.manifest.embedder
        self._flips = [1] if spec.channels == "rgb" else []
        self._mean, self._std = (torch.tensor(values, device=device).view(3, 1, 1) for values in (spec.mean, spec.std))
        blobs = torch.rand(2, 3, 16, 16, generator=torch.Generator().manual_seed(0)).to(device) * 255
        with tried(pack.detector, DETECTOR):
            self.detector = self._loaded(pack.detector, functional.interpolate(blobs, 128, mode="bilinear"))
            self.find([GREY], SIDE)
        with tried(pack.embedder, EMBEDDER):
            probe = self._embedder_input(functional.interpolate(blobs, SIDE, mode="bilinear"))
            self.embedder = self._loaded(pack.embedder, probe)
            try_embedder(self)

    def find(self, images: Sequence[Image], side: int, copies: Iterable[Image] = ()) -> list[list[Found]]:
        """It leaves the copies, since shrinking on the device costs less than a second upload."""
        return self._find([(image, side) for image in images])

    def embed(self, faces: Sequence[Aligned]) -> list[Floats]:
        return self._embed(faces)

    @torch.inference_mode()
    def _loaded(self, model: Model, probe: Tensor) -> Graph:
        full = Graph(model, self._device, torch.float32)
        together, alone = full(probe), full(probe[1:])
        if not all(_close(together[name].reshape(2, -1)[1], output) for name, output in alone.items()):
            raise CastlineError(f"{model.path}: mixes the images of a batch; pass --device cpu")
        if self._half:
            half = Graph(model, self._device, torch.float16)
            if all(_close(output, together[name]) for name, output in half(probe).items()):
                return half
        return full

    def _find_all(self, wanted: Sequence[tuple[Image, int]]) -> list[list[Found]]:
        alike = defaultdict(list)
        for number, (image, side) in enumerate(wanted):
            alike[*image.shape[:2], side].append(number)
        found: dict[int, list[Found]] = {}
        for (height, width, side), numbers in alike.items():
            size = max(1, MAX_BATCH_PIXELS // (height * width))
            for batch in (numbers[start : start + size] for start in range(0, len(numbers), size)):
                with _on_the_device():
                    found.update(zip(batch, self._find_alike([wanted[n][0] for n in batch], side), strict=True))
        return [found[number] for number in range(len(wanted))]

    def _find_alike(self, images: Sequence[Image], side: int) -> list[list[Found]]:
        height, width, _ = images[0].shape
        small_size = fitted(width, height, side)
        pixels = self._uploaded(images).permute(0, 3, 1, 2).to(torch.float32, memory_format=torch.contiguous_format)
        small = geometry.detector_input(pixels, *small_size)
        frames, table = geometry.faces(self.detector(small), small.shape[3])
        found: list[list[Found]] = [[] for _ in images]
        if not len(frames):
            return found
        table[:, :SCORE] /= table.new_tensor(small_size).repeat(SCORE // 2)
        landmarks = table[:, LANDMARKS].reshape(-1, 5, 2) * table.new_tensor([width, height])
        crops, zooms, misfits = geometry.aligned(pixels, frames, landmarks)
        rows = torch.column_stack([table, frames, zooms, misfits]).cpu().numpy()
        for row, crop, on_device in zip(rows, crops.cpu().numpy(), crops, strict=True):
            score, frame, zoom, misfit = row[SCORE:].tolist()
            face = Detection(row[BOX], row[LANDMARKS].reshape(5, 2), score)
            found[int(frame)].append((face, Aligned(crop, zoom, misfit, on_device)))
        return found

    def _uploaded(self, images: Sequence[Image]) -> Tensor:
        """Through pinned memory, each image travels while the next is being copied."""
        shape = len(images), *images[0].shape
        staged = torch.empty(shape, dtype=torch.uint8, pin_memory=self._device.type == "cuda")
        uploaded = torch.empty(shape, dtype=torch.uint8, device=self._device)
        for image, stage, target in zip(images, staged, uploaded, strict=True):
            np.copyto(stage.numpy(), image)
            target.copy_(stage, non_blocking=True)
        return uploaded

    def _embed_all(self, faces: Sequence[Aligned]) -> list[Floats]:
        embeddings: list[Floats] = []
        with _on_the_device():
            for start in range(0, len(faces), MAX_BATCH_FACES):
                crops = torch.stack([self._crop(face) for face in faces[start : start + MAX_BATCH_FACES]])
                output, *_ = self.embedder(self._embedder_input(crops.permute(0, 3, 1, 2))).values()
                embeddings.extend(output.reshape(len(crops), -1).cpu().numpy())
        return embeddings

    def _crop(self, face: Aligned) -> Tensor:
        return self._uploaded([face.crop])[0] if face.on_device is None else cast(Tensor, face.on_device)

    def _embedder_input(self, crops: Tensor) -> Tensor:
        return (crops.float().flip(self._flips) - self._mean) / self._std


def _close(output: Tensor, reference: Tensor) -> bool:
    """Outputs that are all but zero, like a detector's scores where there is no face, count against 1 instead."""
    error, length = (torch.linalg.vector_norm(x) for x in (output.flatten() - reference.flatten(), reference))
    return bool(error <= MAX_ERROR * length.clamp(min=1))


@contextmanager
def _on_the_device() -> Iterator[None]:
    try:
        with torch.inference_mode():
            yield
    except torch.OutOfMemoryError as error:
        raise CastlineError("the GPU is out of memory; give this worker a GPU of its own, or --device cpu") from error
