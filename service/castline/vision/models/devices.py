"""Chooses the back end for a device."""

import ctypes
import sys
from importlib.util import find_spec

from castline.errors import CastlineError
from castline.vision.models.networks import Networks
from castline.vision.models.packs import Pack


def networks_on(device: str, pack: Pack) -> Networks:
    """torch for `cuda`, ONNX Runtime for `cpu`, and for `auto` the first of them that is there."""
    if device not in ("auto", "cpu", "cuda"):
        raise CastlineError(f"there is no device {device!r}; choose auto, cpu or cuda")
    if device != "cpu":
        if not (obstacle := cuda_obstacle()):
            from castline.vision.gpu import TorchNetworks

            return TorchNetworks(pack, "cuda")
        if device == "cuda":
            raise CastlineError(f"--device cuda: {obstacle}, or pass --device cpu")
    from castline.vision.models.onnx_networks import OnnxNetworks

    return OnnxNetworks(pack)


def cuda_obstacle() -> str | None:
    """Why no GPU can be used, with the remedy. The driver is tried first, as importing torch takes seconds."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return "no NVIDIA GPU was found, as its driver is missing; run where there is one (in Docker, with --gpus)"
    if not (find_spec("torch") and find_spec("onnx")):
        return "torch or onnx is not installed; install Castline with its gpu extra"
    import torch

    if not torch.backends.cuda.is_built():  # type: ignore[no-untyped-call, unused-ignore]
        return "this torch is a build for the CPU alone; install one for CUDA"
    if not torch.cuda.is_available():
        return "torch finds no NVIDIA GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES"
    return None
