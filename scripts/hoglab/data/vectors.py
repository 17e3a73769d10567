"""Precomputed feature vectors from `.mat`, `.npz`, `.npy` and CSV files. Rows are samples."""

import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import chain, islice
from pathlib import Path
from statistics import multimode
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib.format import read_array_header_1_0, read_array_header_2_0, read_magic

from hoglab.arrays import Array
from hoglab.data.formats import matlab
from hoglab.data.formats.spreadsheet import LINES_TO_JUDGE_BY, NUMBER, Row, Spreadsheet, column_key
from hoglab.data.text import name_key
from hoglab.errors import InputError, nearest_hint

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
FILE_HEADINGS = (
    *("file", "files", "filename", "filenames", "filepath", "path", "paths", "imagepath"),
    *("image", "imagename", "imageid", "name", "id"),
)
GROUP_HEADINGS = (
    *("group", "groups", "groupid", "patient", "patientid"),
    *("subject", "subjectid", "specimen", "specimenid"),
)
_NOT_FEATURES = {
    "",
    "index",
    "unnamed0",
    "label",
    "labels",
    "class",
    *FILE_HEADINGS,
    *GROUP_HEADINGS,
}
_DAMAGED_NUMPY = (zipfile.BadZipFile, zlib.error, TokenError, EOFError, MemoryError, ValueError)


def read_vectors(path: str | Path, variable: str | None = None) -> Array:
    """A finite float32 matrix. `variable` may hold `*`, and may be left out if there is one."""
    path = Path(path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _read_table(path, label_column=None)[0]
    return as_matrix(*_read_array(path, variable))


def read_labelled_vectors(
    path: str | Path, labels: str, variable: str | None = None, besides: Sequence[str] = ()
) -> tuple[Array, list[str]]:
    """A matrix and each row's class. `labels` names a table's column, or another variable.

    The columns `besides` hold no features either.
    """
    path = Path(path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return _read_table(path, labels, besides)
    matrix = as_matrix(*_read_array(path, variable, besides=labels))
    values, place = _read_array(path, labels)
    names = [_class_name(value, place) for value in np.ravel(values).tolist()]
    if len(names) != len(matrix):
        raise InputError(
            f"{place} has {len(names)} labels for {len(matrix)} rows. "
            "Each row is one sample; transpose the matrix if its columns are."
        )
    return matrix, names


def read_column(path: str | Path, headings: Sequence[str]) -> tuple[str, list[str]] | None:
    """The first of these columns or variables that a file has: its name, and its cells as text."""
    path = Path(path)
    if path.suffix.lower() in _TABLE_SUFFIXES:
        rows = (cells for _, cells in Spreadsheet(path).rows())
        for cells in islice(rows, LINES_TO_JUDGE_BY):
            keys = _keys(cells)
            if len(keys) > 1 and (
                found := [key for key in map(column_key, headings) if key in keys]
            ):
                at = keys.index(found[0])
                return cells[at], ["".join(row[at : at + 1]) for row in rows]
        return None
    names = {column_key(name): name for name in _variable_names(path)}
    for key in filter(names.__contains__, map(column_key, headings)):
        values, place = _read_array(path, names[key])
        return names[key], [_class_name(value, place) for value in np.ravel(values).tolist()]
    return None


def _variable_names(path: Path) -> list[str]:
    if path.suffix.lower() == ".mat":
        return matlab.variable_names(path)
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        return [name.removesuffix(".npy") for name in archive.namelist()]


def feature_headings(path: str | Path, labels: str | None = None) -> list[str]:
    """The keys of a table's feature columns, in order. Other files have none."""
    if Path(path).suffix.lower() not in _TABLE_SUFFIXES:
        return []
    sheet = Spreadsheet(Path(path))
    keys, _ = _labelled_rows(sheet, labels) if labels else _plain_rows(sheet)
    return [key for key in keys if key not in {*_NOT_FEATURES, column_key(labels or "")}]


def _read_array(path: Path, variable: str | None, besides: str | None = None) -> tuple[Any, str]:
    """A variable's value, and its place for messages."""
    if path.suffix.lower() == ".mat":
        name = _choose(matlab.variable_names(path, variable), variable, besides, path)
        return matlab.read_variable(path, name), f"{path}, variable '{name}'"
    if path.suffix.lower() not in (".npz", ".npy"):
        raise InputError(f"{path}: vectors come from .mat, .npz, .npy or .csv. Save it as one.")
    try:
        stored = np.load(path, allow_pickle=False, mmap_mode="r")
        if isinstance(stored, np.ndarray):
            matlab.check_size(stored.size, path)
            return stored, str(path)
        with stored:
            name = _choose(stored.files, variable, besides, path)
            with stored.zip.open(f"{name}.npy") as member:
                matlab.check_size(_values_in(member), path)
            return stored[name], f"{path}, array '{name}'"
    except InputError:
        raise
    except (*_DAMAGED_NUMPY, OSError, KeyError) as error:
        raise InputError(
            f"{path} is damaged or holds Python objects. Save plain arrays with numpy.savez."
        ) from error


def _values_in(npy: IO[bytes]) -> int:
    """From the header alone. A long text counts as the doubles that would fill as much memory."""
    major, _ = read_magic(npy)
    shape, _, dtype = (read_array_header_1_0 if major == 1 else read_array_header_2_0)(npy)
    return math.prod(shape) * max(1, dtype.itemsize // 8)


def _choose(names: list[str], pattern: str | None, besides: str | None, path: Path) -> str:
    found = [name for name in names if name != besides and fnmatchcase(name, pattern or "*")]
    if len(found) > 1:
        found = [name for name in found if column_key(name) not in _NOT_FEATURES] or found
    if not found:
        raise InputError(f"{path} has no variable '{pattern}'. {nearest_hint(pattern, names)}")
    if len(found) > 1:
        raise InputError(f"{path} holds {', '.join(found)}. Name one with `variable`.")
    return found[0]


def as_matrix(value: Any, place: str) -> Array:
    is_numeric = isinstance(value, np.ndarray) and value.dtype.kind in "buif"
    if not is_numeric or value.ndim != 2 or not value.size:
        raise InputError(f"{place} is not a matrix of real numbers. Save one row for each sample.")
    matlab.check_size(value.size, place)  # Those within a struct have not been counted yet.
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
    if isinstance(value, matlab.MatlabObject):
        raise value.refusal(place)
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if value != value or not str(value).strip():
        raise InputError(f"{place}: a label is missing. Fill it in, or remove its row.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _read_table(
    path: Path, label_column: str | None, besides: Sequence[str] = ()
) -> tuple[Array, list[str]]:
    sheet = Spreadsheet(path)
    keys, rows = _labelled_rows(sheet, label_column) if label_column else _plain_rows(sheet)
    label_index = keys.index(column_key(label_column)) if label_column else None
    others = _NOT_FEATURES | set(map(column_key, besides))
    columns = [at for at, key in enumerate(keys) if at != label_index and key not in others]
    unnamed = [at for at, key in enumerate(keys) if at and not key]  # The first may be an index.
    headings = [keys[index] for index in columns]
    vectors, labels = [], []
    for place, cells in rows:
        if _extent(cells) > len(keys) or len(cells) < len(keys):
            raise InputError(f"{place} has {len(cells)} cells, not {len(keys)}. Correct it.")
        if any(cells[at] for at in unnamed):
            raise InputError(f"{place} has a value in a column without a heading. Name the column.")
        vectors.append(sheet.numbers([cells[index] for index in columns], place, headings))
        if label_index is not None:
            labels.append(_class_name(cells[label_index], place))
    if not vectors:
        raise InputError(f"{path} holds no row of numbers. Save one row for each sample.")
    sheet.check_numbers()
    spellings: dict[str, str] = {}
    labels = [spellings.setdefault(name_key(label), label) for label in labels]
    return as_matrix(np.array(vectors), str(path)), labels


def _labelled_rows(sheet: Spreadsheet, label_column: str) -> tuple[list[str], Iterator[Row]]:
    """The columns' keys, and the rows below the header, which is the row that names the labels."""
    rows = sheet.rows()
    widest: list[str] = []
    for _, cells in islice(rows, LINES_TO_JUDGE_BY):
        if column_key(label_column) in (keys := _keys(cells)) and len(keys) > 1:
            return keys, rows
        widest = max(widest, cells[:20], key=_extent)
    raise InputError(
        f"{sheet.path} has no column '{label_column}'. Add a header, or name the column with "
        f"`labels`. {nearest_hint(label_column, widest)}"
    )


def _plain_rows(sheet: Spreadsheet) -> tuple[list[str], Iterator[Row]]:
    """The same for a table that may lack a header. A title is text that is narrower than it."""
    extents = [_extent(cells) for _, cells in islice(sheet.rows(), LINES_TO_JUDGE_BY)]
    width = max(multimode(extents), default=0)
    rows = sheet.rows()
    for place, cells in rows:
        filled = [cell for cell in cells if cell]
        if not any(map(NUMBER.fullmatch, filled)):
            if _extent(cells) == width:
                return _keys(cells), rows
        elif len(filled) > 2 and filled == list(map(str, range(len(filled)))):
            return _keys(cells), rows  # The header that pandas gives to unnamed columns.
        elif _extent(cells) == width or NUMBER.fullmatch(filled[0]):
            keys = [str(index) for index in range(width)]
            return keys, chain([(place, cells)], rows)
    return [], rows


def _keys(headings: list[str]) -> list[str]:
    return [column_key(heading) for heading in headings[: _extent(headings)]]


def _extent(cells: list[str]) -> int:
    """How many cells there are up to the last that holds anything."""
    return next((len(cells) - back for back, cell in enumerate(reversed(cells)) if cell), 0)
