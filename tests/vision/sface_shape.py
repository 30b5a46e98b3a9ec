"""A graph of SFace's shape with random weights, to time where the real one cannot be downloaded.

It is MobileNet v1 with BatchNormalization and PRelu, from 112x112 pixels to 128 numbers, and has 9.7 million weights.
Like SFace, it lists them as inputs too.
"""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

BLOCKS = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5, (1024, 2), (1024, 1)]
"""The channels and the stride of each depthwise and pointwise pair."""


def sface_shape(blocks=BLOCKS):
    nodes, weights, random = [], [], np.random.default_rng(0)

    def add(operator, *arrays, **attributes):
        own = [numpy_helper.from_array(np.float32(each), f"w{len(weights) + n}") for n, each in enumerate(arrays)]
        weights.extend(own)
        inputs = [f"x{len(nodes)}", *(each.name for each in own)]
        nodes.append(helper.make_node(operator, inputs, [f"x{len(nodes) + 1}"], **attributes))

    def normalise(channels):
        add("BatchNormalization", *random.uniform(0.9, 1.1, (4, channels)))

    def convolve(before, after, side, stride=1, group=1):
        kernel = random.normal(0, (side * side * before / group) ** -0.5, (after, before // group, side, side))
        add("Conv", kernel, strides=[stride] * 2, pads=[side // 2] * 4, group=group)
        normalise(after)
        add("PRelu", random.uniform(0.1, 0.3, (after, 1, 1)))

    add("Sub", 127.5)
    add("Mul", 1 / 128)
    convolve(3, channels := 32, 3)
    side = 112
    for wider, stride in blocks:
        convolve(channels, channels, 3, stride, group=channels)
        convolve(channels, wider, 1)
        channels, side = wider, side // stride
    normalise(channels)
    add("Flatten")
    add("Gemm", random.normal(0, 0.01, (128, channels * side * side)), np.zeros(128), transB=1)
    normalise(128)

    def declared(name, shape):
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

    inputs = [declared("x0", [1, 3, 112, 112]), *(declared(each.name, each.dims) for each in weights)]
    graph = helper.make_graph(nodes, "sface-shape", inputs, [declared(f"x{len(nodes)}", [1, 128])], weights)
    return helper.make_model(graph, ir_version=6, opset_imports=[helper.make_opsetid("", 11)]).SerializeToString()
