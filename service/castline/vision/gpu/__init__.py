"""The back end on torch, for GPUs. It needs the `gpu` extra."""

from castline.vision.gpu.networks import TorchNetworks

__all__ = ["TorchNetworks"]
