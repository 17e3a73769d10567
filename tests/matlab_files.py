"""Writing generated MATLAB files: dicts are structs, lists cells, tuples of dicts struct arrays."""

import struct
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


def add_object(path, name, class_name):
    """A `string` or a `table` as MATLAB saves it: six numbers that point to a hidden store."""
    pointer = np.array([0xDD000000, 2, 1, 1, 1, 1], np.uint32)
    if h5py.is_hdf5(path):
        with h5py.File(path, "r+") as file:
            node = file.create_dataset(name, data=pointer[None])
            node.attrs.update(MATLAB_class=np.bytes_(class_name), MATLAB_object_decode=3)
        return path

    def element(kind, data):
        return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)

    def matrix(class_number, *parts):
        return element(14, element(6, struct.pack("<II", class_number, 0)) + b"".join(parts))

    def array(class_number, kind, values):
        shape = element(5, struct.pack("<ii", len(values), 1))
        return matrix(class_number, shape, element(1, b""), element(kind, values.tobytes()))

    texts = [element(1, text.encode()) for text in (name, "MCOS", class_name)]
    store = array(9, 2, np.zeros(8, np.uint8))
    path.write_bytes(path.read_bytes() + matrix(17, *texts, array(13, 6, pointer)) + store)
    return path
