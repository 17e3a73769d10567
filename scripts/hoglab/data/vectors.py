"""Precomputed feature vectors from `.mat`, `.npz`, `.npy` and CSV files. Rows are samples."""

import zipfile
import zlib
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.data import matlab
from hoglab.data.spreadsheet import Row, Spreadsheet, column_key
from hoglab.errors import InputError, nearest_hint

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_ROW_NAME_COLUMNS = {"", "id", "index", "unnamed0", "name", "file", "filename", "image", "path"}
_DAMAGED_NUMPY = (zipfile.BadZipFile, zlib.error, TokenError, EOFError, MemoryError, ValueError)


def read_vectors(path: str | Path, variable: str | None = None) -> Array:
    """A finite float32 matrix. `variable` may hold `*`, and may be left out if there is one."""
    path = Path(path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _read_table(path, label_column=None)[0]
    return _as_matrix(*_read_array(path, variable))


def read_labelled_vectors(
    path: str | Path, labels: str, variable: str | None = None
) -> tuple[Array, list[str]]:
    """A matrix and each row's class. `labels` names a table's column, or another variable."""
    path = Path(path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _read_table(path, labels)
    matrix = _as_matrix(*_read_array(path, variable, besides=labels))
    values, place = _read_array(path, labels)
    names = [_class_name(value, place) for value in np.ravel(values).tolist()]
    if len(names) != len(matrix):
        raise InputError(
            f"{place} has {len(names)} labels for {len(matrix)} rows. "
            "Each row is one sample; transpose the matrix if its columns are."
        )
    return matrix, names


def _read_array(path: Path, variable: str | None, besides: str | None = None) -> tuple[Any, str]:
    """A variable's value, and its place for messages."""
    if path.suffix.lower() == ".mat":
        name = _choose(matlab.variable_names(path), variable, besides, path)
        return matlab.read_variable(path, name), f"{path}, variable '{name}'"
    if path.suffix.lower() not in (".npz", ".npy"):
        raise InputError(f"{path}: vectors come from .mat, .npz, .npy or .csv. Save it as one.")
    try:
        stored = np.load(path, allow_pickle=False, mmap_mode="r")
        if isinstance(stored, np.ndarray):
            return stored, str(path)
        with stored:
            name = _choose(stored.files, variable, besides, path)
            matlab.check_size(stored.zip.getinfo(f"{name}.npy").file_size // 8, path)
            return stored[name], f"{path}, array '{name}'"
    except InputError:
        raise
    except (*_DAMAGED_NUMPY, OSError, KeyError) as error:
        raise InputError(
            f"{path} is damaged or holds Python objects. Save plain arrays with numpy.savez."
        ) from error


def _choose(names: list[str], pattern: str | None, besides: str | None, path: Path) -> str:
    found = [name for name in names if name != besides and fnmatchcase(name, pattern or "*")]
    if not found:
        raise InputError(f"{path} has no variable '{pattern}'. {nearest_hint(pattern, names)}")
    if len(found) > 1:
        raise InputError(f"{path} holds {', '.join(found)}. Name one with `variable`.")
    return found[0]


def _as_matrix(value: Any, place: str) -> Array:
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "buif"
    if not is_numeric or value.ndim != 2 or not value.size:
        raise InputError(f"{place} is not a matrix of real numbers. Save one row for each sample.")
    with np.errstate(over="ignore"):
        matrix = np.array(value, np.float32, order="C")
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"{place} holds {value[row, column]} in row {row + 1}, column {column + 1}. "
            "Remove such rows, or fill in their values."
        )
    return matrix


def _class_name(value: object, place: str) -> str:
    if value != value or not str(value).strip():
        raise InputError(f"{place}: a label is missing. Fill it in, or remove its row.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _read_table(path: Path, label_column: str | None) -> tuple[Array, list[str]]:
    sheet = Spreadsheet(path)
    rows = sheet.rows()
    above: list[Row] = []
    for first in rows:
        if _is_data(first[1], label_column):
            break
        above.append(first)
    else:
        raise InputError(f"{path} holds no row of numbers. Save one row for each sample.")
    header = _find_header(above, first, label_column)
    label_index = header.index(column_key(label_column)) if label_column else None
    columns = [
        index
        for index, (key, cell) in enumerate(zip(header, first[1], strict=False))
        if index != label_index and (key not in _ROW_NAME_COLUMNS or (index and cell and not key))
    ]
    vectors, labels = [], []
    for place, cells in chain([first], rows):
        if any(cells[len(header) :]) or len(cells) <= max([*columns[-1:], label_index or 0]):
            raise InputError(f"{place} has {len(cells)} cells, not {len(header)}. Correct it.")
        vectors.append(sheet.numbers([cells[index] for index in columns], place))
        if label_index is not None:
            labels.append(_class_name(cells[label_index], place))
    sheet.check_numbers()
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(label.casefold(), label) for label in labels]
    return _as_matrix(np.array(vectors), str(path)), labels


def _is_data(cells: list[str], label_column: str | None) -> bool:
    """Whether a row is mostly numbers. pandas' header `0,1,2,...` is not data."""
    filled = [cell for cell in cells if cell]
    if label_column and column_key(label_column) in map(column_key, filled):
        return False
    if len(filled) > 2 and filled == [str(index) for index in range(len(filled))]:
        return False
    return any(cell.lstrip("+-.,")[:1].isdigit() for cell in filled[len(filled) > 1 :])


def _find_header(above: list[Row], first: Row, label_column: str | None) -> list[str]:
    """A key for each column: from the row above the data, unless that is only a title."""
    headings = above[-1][1] if above else []
    keys = [column_key(heading) for heading in headings]
    if label_column and column_key(label_column) not in keys:
        raise InputError(
            f"{first[0]}: no column '{label_column}' is named above this row. Add a header, or "
            f"name the column with `labels`. {nearest_hint(label_column, headings[:20])}"
        )
    if 2 * sum(map(bool, keys)) > sum(map(bool, first[1])):
        return keys
    return [f"column{index}" if cell else "" for index, cell in enumerate(first[1])]
