"""A model's ONNX graph runs, and can refer to no other file."""

import copy

import numpy as np
import onnx.parser
import pytest
from onnx import TensorProto, helper

from hoglab.deep.graph import Graph

ONES = np.ones(2, np.float32)


def parsed(body, weights=""):
    header = '<ir_version: 8, opset_import: ["" : 18, "com.microsoft" : 1]>'
    return onnx.parser.parse_model(f"{header} g (float[2] x) => (float[2] y) {weights} {{{body}}}")


def graph_of(model):
    return Graph(np.frombuffer(model.SerializeToString(), np.uint8))


def test_a_graph_runs_and_so_does_its_copy():
    graph = graph_of(parsed("y = Add(x, w)", "<float[2] w = {1, 2}>"))
    assert graph.check(ONES)[0].tolist() == [2, 3]
    assert copy.deepcopy(graph).run(ONES)[0].tolist() == [2, 3]


CONSTANT = "w = Constant<value = float[2] {1, 2}>()"
BRANCH = "b () => (float[2] z) <float[2] w = {1, 2}> { z = Add(x, w) }"
PLACES = {
    "initialiser": (
        parsed("y = Add(x, w)", "<float[2] w = {1, 2}>"),
        lambda graph: graph.initializer[0],
    ),
    "constant": (parsed(f"{CONSTANT} y = Add(x, w)"), lambda graph: graph.node[0].attribute[0].t),
    "subgraph": (
        parsed(f"y = If<then_branch = {BRANCH}, else_branch = {BRANCH}>(c)", "<bool c = {1}>"),
        lambda graph: graph.node[0].attribute[0].g.initializer[0],
    ),
}


@pytest.mark.parametrize("place", PLACES)
def test_weights_in_another_file_are_refused(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ONES.tofile("private")
    model, tensor_in = copy.deepcopy(PLACES[place])
    assert graph_of(model).check(ONES)[0].tolist() == [2, 3]
    tensor = tensor_in(model.graph)
    tensor.ClearField("float_data")
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="private")
    with pytest.raises(ValueError, match="another file"):
        graph_of(model).run(ONES)


def test_what_could_hide_a_file_is_refused():
    with pytest.raises(ValueError, match="outside the ONNX standard"):
        graph_of(parsed("y = com.microsoft.Gelu(x)")).run(ONES)
    model = parsed("y = Relu(x)")
    model.functions.append(helper.make_function("own", "f", [], [], [], []))
    with pytest.raises(ValueError, match="functions"):
        graph_of(model).run(ONES)
    model = parsed("y = Relu(x)")
    model.graph.sparse_initializer.add().values.name = "w"
    with pytest.raises(ValueError, match="sparse"):
        graph_of(model).run(ONES)


def test_a_cut_graph_or_one_that_gives_nan_is_unsound():
    whole = graph_of(parsed("y = Relu(x)")).serialised
    for length in range(len(whole) - 30):
        with pytest.raises(ValueError):
            Graph(whole[:length]).check(ONES)
    with pytest.raises(ValueError, match="finite"):
        graph_of(parsed("y = Sqrt(x)")).check(-ONES)
