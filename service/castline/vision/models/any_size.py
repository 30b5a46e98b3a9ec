"""Frees the sizes that an ONNX file declares. YuNet declares 640x640, but is convolutional throughout.

Importing the `onnx` package can take over a second. Protobuf keeps the fields that a schema leaves out, so these few
of ONNX's own are enough.
"""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory

_SCHEMA: dict[str, list[tuple[str, int, str | None]]] = {
    "Model": [("graph", 7, "Graph")],
    "Graph": [("input", 11, "Value"), ("output", 12, "Value"), ("value_info", 13, "Value")],
    "Value": [("type", 2, "Type")],
    "Type": [("tensor_type", 1, "Tensor")],
    "Tensor": [("shape", 2, "Shape")],
    "Shape": [("dim", 1, "Dimension")],
    "Dimension": [("dim_value", 1, None)],
}
"""Each field's name, number and message type. None is a whole number."""
_REPEATED = {"input", "output", "value_info", "dim"}


def for_any_size(content: bytes) -> bytes:
    model = _model_type().FromString(content)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    for dimension in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        dimension.ClearField("dim_value")
    return bytes(model.SerializeToString())


def _model_type() -> Any:
    file, field = descriptor_pb2.FileDescriptorProto(name="sizes.proto"), descriptor_pb2.FieldDescriptorProto
    for name, fields in _SCHEMA.items():
        message = file.message_type.add(name=name)
        for key, number, kind in fields:
            label = field.LABEL_REPEATED if key in _REPEATED else field.LABEL_OPTIONAL
            form = field.TYPE_MESSAGE if kind else field.TYPE_INT64
            message.field.add(name=key, number=number, label=label, type=form, type_name=kind)
    return message_factory.GetMessages([file])["Model"]
