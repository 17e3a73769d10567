"""Writing generated MATLAB files: dicts are structs, lists cells, tuples of dicts struct arrays."""

from uuid import uuid4

import h5py
import numpy as np
import scipy.io


def save_mat(path, variables, version="5"):
    if version == "5":
        scipy.io.savemat(path, {name: _for_scipy(value) for name, value in variables.items()})
        return path
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, value in variables.items():
            _store(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    return path


def _for_scipy(value):
    if isinstance(value, dict):
        return {name: _for_scipy(item) for name, item in value.items()}
    if not isinstance(value, list | tuple):
        return value
    fields = [(name, object) for name in value[0]] if isinstance(value, tuple) else object
    array = np.empty((1, len(value)), fields)
    for index, item in enumerate(map(_for_scipy, value)):
        array[0, index] = tuple(item.values()) if isinstance(value, tuple) else item
    return array


def _store(group, name, value):
    if isinstance(value, dict):
        node, kind = group.create_group(name), "struct"
        for field, item in value.items():
            _store(node, field, item)
    elif isinstance(value, tuple):
        node, kind = group.create_group(name), "struct"
        for field in value[0]:
            _references(node, field, [item[field] for item in value])
    elif isinstance(value, list):
        node, kind = _references(group, name, value), "cell"
    elif isinstance(value, str):
        codes = np.frombuffer(value.encode("utf-16-le"), np.uint16)
        node, kind = group.create_dataset(name, data=codes[:, None]), "char"
    else:
        node, kind = group.create_dataset(name, data=np.atleast_2d(value).T), "double"
    node.attrs["MATLAB_class"] = np.bytes_(kind)
    return node


def _references(group, name, items):
    pool = group.file["#refs#"]
    references = [[_store(pool, uuid4().hex, item).ref] for item in items]
    return group.create_dataset(name, data=references, dtype=h5py.ref_dtype)
