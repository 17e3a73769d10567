"""Weights stored in 8 bits, for a graph of a quarter of the size.

The arithmetic stays in float32: ONNX Runtime restores the weights once, as it loads the graph.
8-bit arithmetic would be somewhat faster. But it wrecks some transformers, and it magnifies the
least difference in rounding, so that one model would answer differently on two processors.
"""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from hoglab.arrays import Array
from hoglab.deep.assembly import nodes_with_weights

MIN_VALUES = 2**14
"""Smaller tensors save little, and their rounding matters most."""
_OUTPUT_AXES = {"MatMul": -1, "Conv": 0}
"""For each operator, the axis of its weights that counts its output channels."""


def with_byte_weights(graph: Array) -> Array:
    """Each large matrix or filter bank becomes int8, with a scale for each output channel."""
    model = onnx.load_model_from_string(graph.tobytes())
    given = nodes_with_weights(model.graph)
    axes = {one.input[1]: _OUTPUT_AXES[one.op_type] for one in given if one.op_type in _OUTPUT_AXES}
    del model.graph.node[:], model.graph.initializer[:]
    for node in given:
        name = node.output[0]
        is_weights = node.op_type == "Constant" and name in axes
        if is_weights and (values := numpy_helper.to_array(node.attribute[0].t)).size >= MIN_VALUES:
            model.graph.node.extend(_restoring_nodes(name, *_rounded(values, axes[name])))
        else:
            model.graph.node.append(node)
    return np.frombuffer(model.SerializeToString(), np.uint8)


def _rounded(values: Array, channel_axis: int) -> tuple[Array, Array]:
    others = tuple(np.delete(range(values.ndim), channel_axis))
    peaks = np.abs(values).max(axis=others, keepdims=True)
    scales = np.where(peaks > 0, peaks / 127, 1).astype(np.float32)
    return np.rint(values / scales).astype(np.int8), scales


def _restoring_nodes(name: str, levels: Array, scales: Array) -> list[onnx.NodeProto]:
    """DequantizeLinear would say the same, but ONNX Runtime would repeat it for every image."""
    return [
        helper.make_node("Constant", [], [f"{name}.levels"], value=numpy_helper.from_array(levels)),
        helper.make_node("Constant", [], [f"{name}.scales"], value=numpy_helper.from_array(scales)),
        helper.make_node("Cast", [f"{name}.levels"], [f"{name}.floats"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.floats", f"{name}.scales"], [name]),
    ]
