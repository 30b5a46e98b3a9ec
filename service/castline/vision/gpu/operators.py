"""The ONNX operators that face detectors and embedders use, in torch.

Each takes the node's inputs in order and its attributes by name, so an attribute that is not known here is an error.
Whole numbers, which these graphs use for shapes alone, stay on the host: reading one never waits for the device.
"""

import math
from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

Ints = Sequence[int]


def _only(**cases: bool) -> None:
    if unsupported := [name for name, supported in cases.items() if not supported]:
        raise NotImplementedError(f"with this {unsupported[0]}")


def _conv(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints = (1, 1),
    group: int = 1,
    kernel_shape: Ints = (),
    pads: Ints = (0, 0, 0, 0),
    strides: Ints = (1, 1),
) -> Tensor:
    if auto_pad.startswith("SAME"):
        pads = _same_pads(x, weight.shape[2:], strides, dilations, lower=auto_pad == "SAME_LOWER")
    top, left, bottom, right = pads
    if (top, left) != (bottom, right):
        x, top, left = functional.pad(x, (left, right, top, bottom)), 0, 0
    return functional.conv2d(x, weight, bias, tuple(strides), (top, left), tuple(dilations), group)


def _same_pads(x: Tensor, kernel: Ints, strides: Ints, dilations: Ints, *, lower: bool) -> list[int]:
    axes = zip(x.shape[2:], kernel, strides, dilations, strict=True)
    totals = [max(0, (math.ceil(n / stride) - 1) * stride + (k - 1) * gap + 1 - n) for n, k, stride, gap in axes]
    before = [(total + lower) // 2 for total in totals]
    return before + [total - pad for total, pad in zip(totals, before, strict=True)]


def _pool(pool: Callable[..., Tensor], **defaults: bool) -> Callable[..., Tensor]:
    def run(
        x: Tensor,
        *,
        kernel_shape: Ints,
        auto_pad: str = "NOTSET",
        ceil_mode: int = 0,
        dilations: Ints = (1, 1),
        pads: Ints = (0, 0, 0, 0),
        storage_order: int = 0,
        strides: Ints = (1, 1),
        **flags: int,
    ) -> Tensor:
        _only(auto_pad=not auto_pad.startswith("SAME"), dilations=max(dilations) == 1, pads=pads[:2] == pads[2:])
        options = defaults | {name: bool(value) for name, value in flags.items()}
        return pool(x, kernel_shape, strides, pads[:2], ceil_mode=bool(ceil_mode), **options)

    return run


def _batch_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0,
    spatial: int = 1,
    training_mode: int = 0,
) -> Tensor:
    _only(spatial=spatial == 1, training_mode=not training_mode)
    return functional.batch_norm(x, mean, variance, scale, bias, eps=epsilon)


def _prelu(x: Tensor, slope: Tensor) -> Tensor:
    per_channel = slope.ndim >= x.ndim - 1 and slope.numel() == x.shape[1] == slope.shape[1 - x.ndim]
    return functional.prelu(x, slope.flatten()) if per_channel else torch.where(x < 0, x * slope, x)


def _clip(x: Tensor, low: Tensor | None = None, high: Tensor | None = None, **attributes: float) -> Tensor:
    """The bounds were attributes until opset 11."""
    least = attributes.get("min") if low is None else float(low)
    most = attributes.get("max") if high is None else float(high)
    limit = torch.finfo(x.dtype).max
    return x.clamp(-limit if least is None else max(least, -limit), limit if most is None else min(most, limit))


def _gemm(a: Tensor, b: Tensor, c: Tensor | None = None, *, alpha: float = 1, beta: float = 1, **flip: int) -> Tensor:
    a, b = a.T if flip.get("transA") else a, b.T if flip.get("transB") else b
    return alpha * (a @ b) if c is None else torch.addmm(c, a, b, alpha=alpha, beta=beta)


def _reshape(x: Tensor, shape: Tensor, *, allowzero: int = 0) -> Tensor:
    sizes = [x.shape[axis] if size == 0 and not allowzero else size for axis, size in enumerate(shape.tolist())]
    if sizes[:1] == [1] and x.is_floating_point() and x.ndim > 1:
        sizes[0] = len(x)  # Exporters write their example's batch of one into the graph.
    return x.reshape(sizes)


def _resize(
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    *,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = 0,
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
) -> Tensor:
    _only(
        mode=mode == "nearest",
        nearest_mode=nearest_mode == "floor",
        coordinate_transformation_mode=coordinate_transformation_mode == "asymmetric",
    )
    assert scales is not None
    return functional.interpolate(x, scale_factor=scales.tolist()[2:])


def _axes(given: Tensor | None, attribute: Ints) -> list[int]:
    """Later opsets moved `axes` from the attributes to the inputs."""
    return list(attribute) if given is None else given.tolist()


def _unsqueeze(x: Tensor, given: Tensor | None = None, *, axes: Ints = ()) -> Tensor:
    rank = x.ndim + len(axes := _axes(given, axes))
    for axis in sorted(axis % rank for axis in axes):
        x = x.unsqueeze(axis)
    return x


def _squeeze(x: Tensor, given: Tensor | None = None, *, axes: Ints = ()) -> Tensor:
    return x.squeeze(_axes(given, axes) or list(range(x.is_floating_point(), x.ndim)))


def _reduction(reduce: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def run(
        x: Tensor, given: Tensor | None = None, *, axes: Ints = (), keepdims: int = 1, noop_with_empty_axes: int = 0
    ) -> Tensor:
        _only(axes=bool(axes := _axes(given, axes)))
        return reduce(x, dim=axes, keepdim=bool(keepdims))

    return run


OPERATORS: dict[str, Callable[..., Tensor]] = {
    "Add": torch.add,
    "AveragePool": _pool(functional.avg_pool2d, count_include_pad=False),
    "BatchNormalization": _batch_norm,
    "Clip": _clip,
    "Concat": lambda *xs, axis: torch.cat(xs, axis),
    "Conv": _conv,
    "Div": lambda a, b: torch.div(a, b, rounding_mode=None if a.is_floating_point() else "trunc"),
    "Dropout": lambda x, *_, **__: x,
    "Expand": lambda x, shape: x.expand(torch.broadcast_shapes(x.shape, shape.tolist())),  # type: ignore[no-untyped-call]
    "Flatten": lambda x, axis=1: x.reshape(math.prod(x.shape[:axis]), -1),
    "Gather": lambda x, indices, axis=0: x[(slice(None),) * (axis % x.ndim) + (indices,)],
    "Gemm": _gemm,
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "HardSigmoid": lambda x, alpha=0.2, beta=0.5: (alpha * x + beta).clamp(0, 1),
    "HardSwish": functional.hardswish,
    "Identity": lambda x: x,
    "LeakyRelu": lambda x, alpha=0.01: functional.leaky_relu(x, alpha),
    "MatMul": torch.matmul,
    "MaxPool": _pool(functional.max_pool2d),
    "Mul": torch.mul,
    "Pow": torch.pow,
    "PRelu": _prelu,
    "ReduceL2": _reduction(torch.linalg.vector_norm),
    "ReduceMean": _reduction(torch.mean),
    "ReduceSum": _reduction(torch.sum),
    "Relu": torch.relu,
    "Reshape": _reshape,
    "Resize": _resize,
    "Shape": lambda x, start=0, end=None: torch.tensor(x.shape[start:end]),
    "Sigmoid": torch.sigmoid,
    "Sqrt": torch.sqrt,
    "Squeeze": _squeeze,
    "Sub": torch.sub,
    "Transpose": lambda x, perm: x.permute(perm),
    "Unsqueeze": _unsqueeze,
}
READ_AS_NUMBERS = {"Clip", "Resize"}
"""Their constants are bounds and scales, so they stay on the host too."""
