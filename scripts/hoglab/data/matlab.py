"""MATLAB files, v5 to v7.3, as plain values.

A numeric array keeps MATLAB's shape and text becomes a str. A cell array becomes a list, a
struct a dict, and a struct array of several elements a list of dicts.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse

from hoglab.errors import SIGNS_OF_DAMAGE, InputError, nearest_hint

MAX_VALUES = 2**29


def variable_names(path: Path) -> list[str]:
    with _reading(path):
        if not h5py.is_hdf5(path):
            return [name for name, _, _ in scipy.io.whosmat(path)]
        with h5py.File(path) as file:
            return [name for name in file if not name.startswith("#")]


def read_variable(path: Path, name: str) -> Any:
    if name not in (names := variable_names(path)):
        raise InputError(f"{path} has no variable '{name}'. {nearest_hint(name, names)}")
    with _reading(path):
        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                return _Hdf5Reader(path).read(_member(file, name))
        shapes = {variable: shape for variable, shape, _ in scipy.io.whosmat(path)}
        check_size(math.prod(shapes[name]), path)
        return _from_v5(scipy.io.loadmat(path, variable_names=[name], spmatrix=False)[name])


def check_size(values: int, path: Path | str) -> None:
    if values > MAX_VALUES:
        raise InputError(
            f"{path} holds a variable over the limit of {MAX_VALUES:,} values. "
            "Use fewer samples or shorter vectors."
        )


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (scipy.io.matlab.MatReadError, *SIGNS_OF_DAMAGE) as error:
        raise InputError(
            f"{path} cannot be read as a MATLAB file ({error}). Copy it or save it again."
        ) from error


def _from_v5(value: Any) -> Any:
    if scipy.sparse.issparse(value):
        return value.toarray()
    if fields := value.dtype.names:
        structs = [{name: _from_v5(item[name]) for name in fields} for item in value.ravel("F")]
        return structs[0] if len(structs) == 1 else structs
    if value.dtype.kind == "O":
        return [_from_v5(item) for item in value.ravel("F")]
    if value.dtype.kind == "U":
        return _one_or_all([row.rstrip() for row in value.ravel().tolist()])
    return value


def _one_or_all(rows: list[str]) -> str | list[str]:
    return rows if len(rows) > 1 else "".join(rows)


def _member(group: h5py.Group, name: str) -> Any:
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise ValueError(f"'{name}' is a link to another place")
    return group[name]


class _Hdf5Reader:
    """Version 7.3 is HDF5, with the axes reversed and cells as arrays of references."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.values_read = 0

    def read(self, node: Any) -> Any:
        if isinstance(node, h5py.Group):
            return self._struct(node)
        if node.external or node.is_virtual:
            raise ValueError(f"'{node.name}' is stored in another file")
        # A node costs more than its values, and references may visit one again and again.
        self.values_read += node.size + 256
        check_size(self.values_read, self.path)
        if node.attrs.get("MATLAB_empty"):
            return np.empty((0, 0))
        stored = node[()]
        if h5py.check_ref_dtype(node.dtype):
            return [self.read(node.file[reference]) for reference in stored.ravel()]
        if node.attrs.get("MATLAB_class") in (b"char", "char"):
            rows = stored.T.astype("<u2")
            return _one_or_all([row.tobytes().decode("utf-16-le").rstrip() for row in rows])
        return stored.T

    def _struct(self, group: h5py.Group) -> Any:
        if "MATLAB_sparse" in group.attrs:
            raise InputError(f"{self.path}: '{group.name[1:]}' is sparse. Save it with full().")
        members = {name: _member(group, name) for name in group}
        fields = {name: self.read(member) for name, member in members.items()}
        # The fields of a struct array are bare references, without a class of their own.
        if all(
            isinstance(fields[name], list) and "MATLAB_class" not in member.attrs
            for name, member in members.items()
        ):
            elements = zip(*fields.values(), strict=True)
            return [dict(zip(fields, element, strict=True)) for element in elements]
        return fields
