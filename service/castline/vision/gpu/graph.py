"""Runs an ONNX file in torch, on batches of any size."""

from dataclasses import dataclass
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor

from castline.errors import CastlineError
from castline.vision.gpu.operators import OPERATORS, READ_AS_NUMBERS
from castline.vision.models.packs import Model

REMEDY = "pass --device cpu, or export the model without it"


@dataclass(frozen=True)
class _Step:
    operator: str
    inputs: list[str]
    attributes: dict[str, Any]
    output: str


class Graph:
    def __init__(self, model: Model, device: torch.device, dtype: torch.dtype) -> None:
        graph = onnx.load_from_string(model.content).graph
        if lacking := sorted({node.op_type for node in graph.node} - OPERATORS.keys() - {"Constant"}):
            raise CastlineError(f"{model.path}: the torch back end lacks the operator {', '.join(lacking)}; {REMEDY}")
        steps = [_Step(node.op_type, list(node.input), _attributes(node), node.output[0]) for node in graph.node]
        stored = {tensor.name: _tensor(tensor) for tensor in graph.initializer}
        stored |= {step.output: _tensor(*step.attributes.values()) for step in steps if step.operator == "Constant"}
        on_host = {name for step in steps if step.operator in READ_AS_NUMBERS for name in step.inputs[1:]}
        self.dtype = dtype
        self._path = model.path
        self._steps = [step for step in steps if step.operator != "Constant"]
        self._constants = {
            name: _placed(value, device, dtype) if value.is_floating_point() and name not in on_host else value
            for name, value in stored.items()
        }
        self._input = next(value.name for value in graph.input if value.name not in stored)
        self._outputs = [value.name for value in graph.output]
        self._last_reader = {name: step for step in self._steps for name in step.inputs if name not in self._outputs}

    def __call__(self, images: Tensor) -> dict[str, Tensor]:
        """The outputs by name, in single precision."""
        values = self._constants | {self._input: _placed(images, images.device, self.dtype)}
        for step in self._steps:
            inputs = [values[name] if name else None for name in step.inputs]
            try:
                values[step.output] = OPERATORS[step.operator](*inputs, **step.attributes)
            except (NotImplementedError, TypeError) as error:
                raise CastlineError(
                    f"{self._path}: the torch back end lacks this form of {step.operator} ({error}); {REMEDY}"
                ) from error
            for name in step.inputs:
                if self._last_reader.get(name) is step:  # A large batch's activations would fill the device.
                    values.pop(name, None)
        return {name: values[name].float() for name in self._outputs}


def _attributes(node: onnx.NodeProto) -> dict[str, Any]:
    values = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
    return {name: value.decode() if isinstance(value, bytes) else value for name, value in values.items()}


def _tensor(value: Any) -> Tensor:
    return torch.tensor(numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value)


def _placed(value: Tensor, device: torch.device, dtype: torch.dtype) -> Tensor:
    """With channels last, convolutions use the tensor cores without a change of layout."""
    value = value.to(device, dtype)
    return value.contiguous(memory_format=torch.channels_last) if value.ndim == 4 else value
