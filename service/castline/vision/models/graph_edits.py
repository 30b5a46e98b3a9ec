"""Small changes to what an ONNX file declares, which leave its arithmetic alone.

Importing the `onnx` package can take over a second. Protobuf keeps the fields that a schema leaves out, so these few
of ONNX's own are enough.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, message_factory

_Field = descriptor_pb2.FieldDescriptorProto
_SCHEMA: dict[str, list[tuple[str, int, str]]] = {
    "Model": [("ir_version", 1, "int"), ("graph", 7, "Graph")],
    "Graph": [
        ("initializer", 5, "Weights"),
        ("input", 11, "Value"),
        ("output", 12, "Value"),
        ("value_info", 13, "Value"),
    ],
    "Weights": [("name", 8, "bytes")],
    "Value": [("name", 1, "bytes"), ("type", 2, "Type")],
    "Type": [("tensor_type", 1, "Tensor")],
    "Tensor": [("shape", 2, "Shape")],
    "Shape": [("dim", 1, "Dimension")],
    "Dimension": [("dim_value", 1, "int")],
}
"""Each field's name, number and type."""
_SCALARS = {"int": _Field.TYPE_INT64, "bytes": _Field.TYPE_BYTES}
_REPEATED = {"initializer", "input", "output", "value_info", "dim"}
_FIRST_WITH_REPLACEABLE_WEIGHTS = 4


def for_any_size(content: bytes) -> bytes:
    """YuNet declares 640x640, but is convolutional throughout."""
    model = _model_type().FromString(content)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    for dimension in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dimension.ClearField("dim_value")
    return bytes(model.SerializeToString())


def with_fixed_weights(content: bytes) -> bytes:
    """Weights that are also listed as inputs, as SFace's are, might be replaced, so ONNX Runtime fuses none of them."""
    model = _model_type().FromString(content)
    weights = {each.name for each in model.graph.initializer}
    listed = [each for each in model.graph.input if each.name in weights]
    if not listed or model.ir_version < _FIRST_WITH_REPLACEABLE_WEIGHTS:
        return content
    for each in listed:
        model.graph.input.remove(each)
    return bytes(model.SerializeToString())


@cache
def _model_type() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="edits.proto")
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for key, number, kind in fields:
            label = _Field.LABEL_REPEATED if key in _REPEATED else _Field.LABEL_OPTIONAL
            form, type_name = (_SCALARS[kind], None) if kind in _SCALARS else (_Field.TYPE_MESSAGE, kind)
            message.field.add(name=key, number=number, label=label, type=form, type_name=type_name)
    return message_factory.GetMessages([file])["Model"]
