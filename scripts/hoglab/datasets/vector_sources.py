"""A classify study's samples from precomputed features, as `config.vectors` describes them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.data.formats.pixel_rows import as_intensities
from hoglab.data.formats.spreadsheet import column_key
from hoglab.data.vectors import (
    FILE_HEADINGS,
    GROUP_HEADINGS,
    feature_headings,
    read_column,
    read_labelled_vectors,
    read_vectors,
)
from hoglab.errors import InputError


def read_vector_source(source: dict[str, Any]) -> tuple[list[str], dict[str, Array], Array | None]:
    """Each row's class, a matrix for each feature, and the (N, height, width) images, if any."""
    classes: list[str] = []
    matrices: dict[str, Array] = {}
    for feature, entry in source["vectors"].items():
        matrices[feature], row_classes = read_feature(entry, _text_columns(source))
        if classes and row_classes != classes:
            raise InputError(
                f"The features '{next(iter(matrices))}' ({len(classes)} rows) and '{feature}' "
                f"({len(row_classes)} rows) differ in their rows' classes. "
                "Every feature must list the same samples in the same order."
            )
        classes = row_classes
    if check := source.get("check_labels"):
        _check_labels(check, classes)
    if not (pixels := source.get("pixels")):
        return classes, matrices, None
    feature = pixels["feature"]
    matrices[feature] = as_intensities(matrices[feature], pixels)
    images = np.rint(255 * matrices[feature]).astype(np.uint8)
    return classes, matrices, images.reshape(-1, *pixels["size"][::-1])


def read_row_groups(source: dict[str, Any], count: int) -> list[str]:
    """The group of each of `count` rows, from the first table that has such a column, or blanks."""
    named = source["columns"]["group"]
    for entry in source["vectors"].values():
        if "file" in entry and (column := _column_of(entry, named, GROUP_HEADINGS, count)):
            return column
    if named:
        raise InputError(f"columns: no table of vectors has a column '{named}'. Check the name.")
    return [""] * count


def read_named_vectors(entry: dict[str, Any], source: dict[str, Any]) -> tuple[Array, list[str]]:
    """A matrix, and the name of each row's image."""
    path, file_column = entry["file"], source["columns"]["file"]
    if not (found := read_column(path, [*filter(None, [file_column]), *FILE_HEADINGS])):
        raise InputError(
            f"{path} has no column or variable '{file_column or 'file'}'. Beside `images`, each "
            "row of vectors must name its image. Add one, or name it with `columns: {file: NAME}`."
        )
    (heading, names), besides = found, [entry["labels"], *_text_columns(source)]
    return read_labelled_vectors(path, heading, entry["variable"], besides)[0], names


def _text_columns(source: dict[str, Any]) -> list[str]:
    return list(filter(None, source.get("columns", {}).values()))


def _column_of(
    entry: dict[str, Any], named: str | None, usual: Sequence[str], count: int
) -> list[str] | None:
    heading, cells = read_column(entry["file"], [named] if named else usual) or ("", [])
    if not heading or column_key(heading) == column_key(entry["labels"]):
        return None
    if len(cells) != count:
        raise InputError(f"{entry['file']}: '{heading}' has {len(cells)} values for {count} rows.")
    return cells


def check_column_order(sources: Iterable[dict[str, Any]]) -> None:
    """Refuse tables of one feature whose headings show that their columns do not line up."""
    seen: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
    for feature, entry in (item for source in sources for item in source["vectors"].items()):
        for table in [entry] if "file" in entry else entry.values():
            headings = feature_headings(table["file"], _heading_in(table))
            for expected, file in seen[feature]:
                if set(headings) & set(expected) and _differ(headings, expected):
                    raise InputError(
                        f"{table['file']} has other columns than {file}, or has them in another "
                        "order. Save both with the same columns in the same order."
                    )
            seen[feature].append((headings, table["file"]))


def _heading_in(table: dict[str, Any]) -> str | None:
    """One by which the header is known. A table beside images may have file names and no labels."""
    if not (labels := table.get("labels")):
        return None
    return (read_column(table["file"], [labels, *FILE_HEADINGS]) or [labels])[0]


def _differ(headings: list[str], others: list[str]) -> bool:
    """Columns that are numbered from 0 have no names, and so fit any."""
    unnamed = [str(index) for index in range(len(headings))]
    return headings != others and unnamed not in (headings, others)


def read_feature(entry: dict[str, Any], besides: Sequence[str] = ()) -> tuple[Array, list[str]]:
    """A matrix and its rows' classes, from one labelled table or from a matrix for each class."""
    if "file" in entry:
        labels = entry.get("labels", "label")
        return read_labelled_vectors(entry["file"], labels, entry.get("variable"), besides)
    parts = {name: read_vectors(entry[name]["file"], entry[name].get("variable")) for name in entry}
    if len({part.shape[1] for part in parts.values()}) > 1:
        widths = (f"{part.shape[1]} in {entry[name]['file']}" for name, part in parts.items())
        raise InputError(
            f"The classes' vectors differ in length: {', '.join(widths)}. "
            "Each row is one sample; check the variables' names."
        )
    first_column = int(_are_labels([part[:, 0] for part in parts.values()]))
    names = sorted(parts)
    matrix = np.concatenate([parts[name][:, first_column:] for name in names])
    return matrix, [name for name in names for _ in parts[name]]


def _are_labels(columns: list[Array]) -> bool:
    """Whether each class's column holds one whole number, and no two the same one."""
    values = {float(column[0]) for column in columns}
    constant = all((column == column[0]).all() for column in columns)
    return constant and len(values) == len(columns) > 1 and all(map(float.is_integer, values))


def _check_labels(check: dict[str, Any], classes: list[str]) -> None:
    path = Path(check["file"])
    columns = []
    for name, variable in check["variables"].items():
        columns.append(read_vectors(path, variable).ravel())
        if len(columns[-1]) != classes.count(name):
            raise InputError(
                f"{path} has {len(columns[-1])} labels in '{variable}', but class '{name}' has "
                f"{classes.count(name)} rows. Use label and feature files that belong together."
            )
    if not _are_labels(columns):
        raise InputError(
            f"{path}: {', '.join(check['variables'].values())} do not each hold one label of "
            "their own. Give each class a matrix of only its samples."
        )
