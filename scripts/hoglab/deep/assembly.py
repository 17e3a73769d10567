"""One self-contained ONNX file, from a network and the steps round it in ONNX's text format."""

import json
from typing import Any

import numpy as np
import onnx
import onnx.inliner
import onnx.parser
from onnx import helper, numpy_helper

from hoglab.arrays import Array


def assemble(
    text: str, network: Array, constants: dict[str, Any], metadata: dict[str, Any]
) -> bytes:
    """`text` calls the network as `hoglab.Network`, and uses the constants by their names.

    Each value of the metadata is stored as JSON.
    """
    model = onnx.parser.parse_model(text)
    model.functions.append(_as_function(onnx.load_model_from_string(network.tobytes())))
    for name, value in constants.items():
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
    model = onnx.inliner.inline_local_functions(model)
    del model.opset_import[1:]  # Only standard operators are left.
    model.producer_name = "hoglab"
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()}
    helper.set_model_props(model, values)
    onnx.checker.check_model(model)
    return model.SerializeToString()


def nodes_with_weights(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """A constant node for each of the graph's weights, and then its own nodes."""
    weights = [helper.make_node("Constant", [], [one.name], value=one) for one in graph.initializer]
    return [*weights, *graph.node]


def _as_function(model: onnx.ModelProto) -> onnx.FunctionProto:
    graph, nodes = model.graph, nodes_with_weights(model.graph)
    inputs, outputs = ([one.name for one in ends] for ends in (graph.input, graph.output))
    return helper.make_function("hoglab", "Network", inputs, outputs, nodes, model.opset_import)
