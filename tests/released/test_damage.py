"""Every value of every pinned model is spoilt in turn, in format 1 and in today's format."""

import json
from copy import deepcopy
from dataclasses import fields

import numpy as np
import pytest

import hoglab
from hoglab.model_file import save
from released.questions import PINNED, SHIPPED, components_in, path_of
from released.test_answers import assert_answers_as_released

REMOVED = object()


def places(node, path=()):
    """The path to each setting and fitted attribute in a saved tree, and to all that they hold."""
    match node:
        case {"component": _}:
            inner = [(group, name) for group in ("settings", "fitted") for name in node[group]]
        case {"mapping": items}:
            inner = [("mapping", name) for name in items]
        case {"tuple": items}:
            inner = [("tuple", index) for index in range(len(items))]
        case list():
            inner = [(index,) for index in range(len(node))]
        case _:
            inner = []
    for steps in inner:
        yield path + steps
        yield from places(follow(node, steps), path + steps)


def follow(node, path):
    for step in path:
        node = node[step]
    return node


def spoilt_arrays(array, random):
    yield "no array", 1.5
    yield "text", array.astype(str)
    yield "another dimension", array[None]
    if not array.size:
        return
    for axis, size in enumerate(array.shape):
        yield f"short axis {axis}", np.delete(array, random.integers(size), axis)
    if array.dtype.kind == "f":
        yield "integers", array.astype(int)
        for wrong in (np.nan, np.inf):
            changed = array.copy()
            changed.flat[random.integers(array.size)] = wrong
            yield str(wrong), changed
    else:
        yield "fractions", array + 0.5


def spoilt_values(value, path, arrays, random):
    """Edits that no model could have been saved with."""
    if path[-2] in ("settings", "fitted"):
        yield "missing", REMOVED
    if isinstance(value, dict) and "array" in value:
        yield from spoilt_arrays(arrays[value["array"]], random)
    else:
        yield "NaN", float("nan")
        yield "another type", [[]] if isinstance(value, str) else "text"
    if path[-2] == "settings" and type(value) is int:
        yield "negative", -1


def write_spoilt(file, metadata, arrays, path, value):
    metadata = deepcopy(metadata)
    parent = follow(metadata["model"], path[:-1])
    if value is REMOVED:
        del parent[path[-1]]
    elif isinstance(value, np.ndarray):
        arrays = arrays | {parent[path[-1]]["array"]: value}
    else:
        parent[path[-1]] = value
    np.savez(file, **arrays | {"metadata": np.frombuffer(json.dumps(metadata).encode(), np.uint8)})


@pytest.mark.parametrize("version", ["format-1", "today"])
@pytest.mark.parametrize("name", PINNED)
def test_an_edit_is_refused_or_changes_no_answer(name, version, sift_folder, tmp_path):
    file = path_of(name)
    if version == "today":
        save(hoglab.load(file), file := tmp_path / "today.npz")
    arrays, random, unnoticed = dict(np.load(file)), np.random.default_rng(0), []
    metadata = json.loads(arrays["metadata"].tobytes())
    for path in places(metadata["model"]):
        for edit, value in spoilt_values(follow(metadata["model"], path), path, arrays, random):
            write_spoilt(tmp_path / "spoilt.npz", metadata, arrays, path, value)
            try:
                model = hoglab.load(tmp_path / "spoilt.npz")
            except hoglab.InputError as error:
                assert "spoilt.npz is damaged" in str(error)
                continue
            try:
                assert_answers_as_released(name, model, sift_folder)
            except Exception:
                unnoticed.append(f"{'.'.join(map(str, path))}: {edit}")
    assert not unnoticed, "\n".join(unnoticed)


@pytest.mark.parametrize("name", [*PINNED, *SHIPPED])
def test_all_that_is_saved_is_declared(name):
    for component in components_in(hoglab.load(path_of(name))):
        assert set(component.fitted_state()) <= {each.name for each in fields(component)}, component
