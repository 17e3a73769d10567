"""A classify study's samples from precomputed features, as `config.vectors` describes them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.data.vectors import feature_headings, read_labelled_vectors, read_vectors
from hoglab.errors import InputError


def read_vector_source(source: dict[str, Any]) -> tuple[list[str], dict[str, Array], Array | None]:
    """Each row's class, a matrix for each feature, and the (N, height, width) images, if any."""
    classes: list[str] = []
    matrices: dict[str, Array] = {}
    for feature, entry in source["vectors"].items():
        matrices[feature], row_classes = read_feature(entry)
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
    images = _to_images(matrices[feature], pixels)
    # The same scale and order as the `intensity` feature, so that figures of it come out right.
    matrices[feature] = images.reshape(len(images), -1) / np.float32(255)
    return classes, matrices, np.rint(images).astype(np.uint8)


def check_column_order(sources: Iterable[dict[str, Any]]) -> None:
    """Refuse tables of one feature that have the same headings in different orders."""
    first_seen: dict[tuple[str, frozenset[str]], tuple[list[str], str]] = {}
    for feature, entry in (item for source in sources for item in source["vectors"].items()):
        for table in [entry] if "file" in entry else entry.values():
            headings = feature_headings(table["file"], table.get("labels"))
            key = feature, frozenset(headings)
            expected, file = first_seen.setdefault(key, (headings, table["file"]))
            if headings != expected:
                raise InputError(
                    f"{table['file']} has the columns of {file} in another order. "
                    "Save both in the same order."
                )


def read_feature(entry: dict[str, Any]) -> tuple[Array, list[str]]:
    """A matrix and its rows' classes, from one labelled table or from a matrix for each class."""
    if "file" in entry:
        labels = entry.get("labels", "label")
        return read_labelled_vectors(entry["file"], labels, entry.get("variable"))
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


def _to_images(matrix: Array, pixels: dict[str, Any]) -> Array:
    """Floats from 0 to 255."""
    width, height = pixels["size"]
    if matrix.shape[1] != width * height:
        raise InputError(
            f"The feature '{pixels['feature']}' has {matrix.shape[1]} values a row, but "
            f"{width}x{height} pixels are {width * height}. Correct `pixels.size`."
        )
    if pixels.get("order", "columns") == "columns":
        images = matrix.reshape(-1, width, height).swapaxes(1, 2)
    else:
        images = matrix.reshape(-1, height, width)
    if matrix.min() < 0 or matrix.max() > 255:
        raise InputError(
            f"The feature '{pixels['feature']}' runs from {matrix.min():g} to {matrix.max():g}, "
            "but pixels run from 0 to 1 or to 255. Rescale it, or remove `pixels`."
        )
    return images * 255 if matrix.max() <= 1 else images
