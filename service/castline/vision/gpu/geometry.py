"""Resizing, box decoding and alignment on the device. Each step is the batched twin of one on the CPU."""

from collections.abc import Mapping
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional

from castline.vision.faces.align import SIDE, TEMPLATE
from castline.vision.faces.detect import MAX_FACES, MAX_OVERLAP, MIN_SCORE, STRIDES

MAX_CANDIDATES = 512
"""Of a frame's cells. About ten see each face, so this covers the faces that are kept."""
BOX, LANDMARKS, SCORE = slice(0, 4), slice(4, 14), 14
"""The columns of a table of faces."""


def detector_input(images: Tensor, width: int, height: int) -> Tensor:
    """Shrink by averaging areas, as OpenCV does, and pad to whole cells of the coarsest grid."""
    if images.shape[2:] != (height, width):
        down, across = _areas(images.shape[2], height, images.device), _areas(images.shape[3], width, images.device)
        images = (down @ (images @ across.T) + 0.5).floor()
    return functional.pad(images, (0, -width % STRIDES[-1], 0, -height % STRIDES[-1]))


@lru_cache(32)
def _areas(old: int, new: int, device: torch.device) -> Tensor:
    """The share that each old pixel has in each new one."""
    edges = torch.linspace(0, old, new + 1, dtype=torch.float64)[:, None]
    covered = (edges - torch.arange(old)).clamp(0, 1)
    return (covered.diff(dim=0) * new / old).to(device, torch.float32)


def faces(outputs: Mapping[str, Tensor], padded_width: int) -> tuple[Tensor, Tensor]:
    """Each face's frame number, and a table of faces in pixels. Within a frame the most certain come first."""
    cells = torch.cat([_cells(outputs, stride, padded_width // stride) for stride in STRIDES], dim=1)
    scores, order = cells[..., SCORE].topk(min(MAX_CANDIDATES, cells.shape[1]))
    likely = scores >= MIN_SCORE
    most = int(likely.sum(1).max())
    table = cells.take_along_dim(order[:, :most, None], dim=1)
    kept = _unsuppressed(table[..., BOX], likely[:, :most])
    frames, ranks = (kept & (kept.cumsum(1) <= MAX_FACES)).nonzero(as_tuple=True)
    return frames, table[frames, ranks]


def _cells(outputs: Mapping[str, Tensor], stride: int, columns: int) -> Tensor:
    score = (outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).clamp(0, 1).sqrt()
    numbers = torch.arange(score.shape[1], device=score.device)
    corners = torch.stack([numbers % columns, numbers // columns], dim=1)
    offsets, sizes = outputs[f"bbox_{stride}"][..., :2], outputs[f"bbox_{stride}"][..., 2:].exp()
    points = torch.cat([corners + offsets - sizes / 2, sizes, corners.repeat(1, 5) + outputs[f"kps_{stride}"]], dim=2)
    return torch.cat([points * stride, score], dim=2)


def _unsuppressed(boxes: Tensor, likely: Tensor) -> Tensor:
    """Greedy non-maximum suppression, for all frames at once.

    A box stays unless a better one that stays overlaps it. Repeating that rule settles in a few rounds, on the answer
    that going through the boxes in order would give.
    """
    a, b = boxes[:, :, None], boxes[:, None]
    sides = torch.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])
    shared = _area(sides.clamp(min=0))
    beats = (shared > MAX_OVERLAP * (_area(a[..., 2:]) + _area(b[..., 2:]) - shared)).triu(1)
    kept = likely
    while not torch.equal(kept, staying := likely & ~(beats & kept[..., None]).any(1)):
        kept = staying
    return kept


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]  # On CUDA, `prod` compiles its kernel at run time.


def aligned(images: Tensor, frames: Tensor, landmarks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Crops, zooms and misfits, from each face's frame number, in ascending order, and its landmarks in pixels."""
    # Complex numbers would be shorter, but on CUDA some of their operators need a compiler at run time.
    target = landmarks.new_tensor([(point.real, point.imag) for point in TEMPLATE])
    centre, points = landmarks.mean(1, keepdim=True), landmarks - landmarks.mean(1, keepdim=True)
    wanted = target - target.mean(0)
    spread = points.square().sum((1, 2))
    cos = (points * wanted).sum((1, 2)) / spread
    sin = (points[..., 0] * wanted[:, 1] - points[..., 1] * wanted[:, 0]).sum(1) / spread
    turn = torch.stack([cos, sin, -sin, cos], dim=1).view(-1, 2, 2)
    zoom, misfit = cos.hypot(sin), (points @ turn - wanted).square().sum(2).mean(1).sqrt()

    steps = torch.arange(SIDE, device=images.device)
    pixels = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=2).flatten(0, 1)
    sources = (pixels - target.mean(0)) @ (turn.mT / zoom.square()[:, None, None]) + centre
    return _sampled(images, frames, sources), zoom, misfit


def _sampled(images: Tensor, frames: Tensor, sources: Tensor) -> Tensor:
    """One call samples all faces: those of a frame are stacked into one tall grid."""
    count, _, height, width = images.shape
    slots = torch.arange(len(frames), device=frames.device) - torch.searchsorted(frames, frames)
    grid = sources.new_zeros(count, int(slots.max()) + 1, SIDE * SIDE, 2)
    grid[frames, slots] = (2 * sources + 1) / sources.new_tensor([width, height]) - 1
    pixels = functional.grid_sample(images, grid, align_corners=False)[frames, :, slots]
    return pixels.round().to(torch.uint8).reshape(-1, 3, SIDE, SIDE).permute(0, 2, 3, 1).contiguous()
