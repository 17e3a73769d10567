"""MATLAB files, v5 to v7.3, as plain values.

A numeric array keeps MATLAB's shape and text becomes a str. A cell array becomes a list, a
struct a dict, and a struct array of several elements a list of dicts. A `string`, a `table` and
other objects have no published format: they are passed over, and refused only when asked for.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import h5py
import numpy as np
import scipy.io
import scipy.sparse

from hoglab.errors import SIGNS_OF_DAMAGE, InputError, nearest_hint

MAX_VALUES = 2**29


@dataclass(frozen=True)
class MatlabObject:
    class_name: str

    def refusal(self, place: str) -> InputError:
        convert = "table2array" if "table" in self.class_name else "cellstr or double"
        return InputError(
            f"{place} is a MATLAB {self.class_name}, which only MATLAB can read. "
            f"Convert it with {convert}, and save it again."
        )


def variable_names(path: Path, wanted: str | None = None) -> list[str]:
    """Those that can be read. It is an error if the wanted one cannot."""
    variables = _variables(path)
    if isinstance(found := variables.get(wanted or ""), MatlabObject):
        raise found.refusal(f"{path}, variable '{wanted}',")
    return [name for name, one in variables.items() if not isinstance(one, MatlabObject)]


def read_variable(path: Path, name: str) -> Any:
    if name not in (names := variable_names(path, name)):
        raise InputError(f"{path} has no variable '{name}'. {nearest_hint(name, names)}")
    with _reading(path):
        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                return _Hdf5Reader(path).read(_member(file, name))
        check_size(math.prod(_variables(path)[name]), path)
        return _from_v5(scipy.io.loadmat(path, variable_names=[name], spmatrix=False)[name])


def _variables(path: Path) -> dict[str, Any]:
    """Each variable's MatlabObject, or else its shape (before v7.3) or None."""
    with _reading(path):
        if h5py.is_hdf5(path):
            with h5py.File(path) as file:
                names = [name for name in file if not name.startswith("#")]
                return {name: _hdf5_object(file, name) for name in names}
        try:
            return {name: shape for name, shape, _ in scipy.io.whosmat(path)}
        except TypeError:  # An object has no shape, so each variable is looked at alone.
            with path.open("rb") as file:
                parts = scipy.io.matlab.varmats_from_mat(file)
            return dict(_v5_variable(name, part) for name, part in parts if name)


def _v5_variable(name: str, part: IO[bytes]) -> tuple[str, Any]:
    if name != "None":  # SciPy's name for any object.
        return name, scipy.io.whosmat(part)[0][1]
    stored = scipy.io.loadmat(part)[name]
    return stored["s0"][0].decode(), _from_v5(stored)


def _hdf5_object(group: h5py.Group, name: str) -> MatlabObject | None:
    is_here = isinstance(group.get(name, getlink=True), h5py.HardLink)
    return _as_object(group[name]) if is_here else None


def _as_object(node: Any) -> MatlabObject | None:
    """In v7.3 an object looks like a few whole numbers, which point to its real content."""
    if "MATLAB_object_decode" not in node.attrs:
        return None
    return MatlabObject(np.bytes_(node.attrs["MATLAB_class"]).decode())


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
    if isinstance(value, scipy.io.matlab.MatlabOpaque):
        return MatlabObject(value["s2"][0].decode())
    if scipy.sparse.issparse(value):
        if math.prod(value.shape) > MAX_VALUES:  # In a struct, it has not been counted yet.
            raise ValueError(f"a sparse matrix is over the limit of {MAX_VALUES:,} values")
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
        if found := _as_object(node):
            return found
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
