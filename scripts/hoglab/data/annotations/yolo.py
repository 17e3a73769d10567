"""YOLO text: a file for each photo, with `class x_centre y_centre width height` in fractions."""

from pathlib import Path

import yaml

from hoglab.data.annotations.records import Mark, Record
from hoglab.data.files import find_class_list
from hoglab.data.text import read_lines, read_text, to_number
from hoglab.errors import InputError

_MAX_FRACTION = 1.5
"""Rounding and loose drawing give values a little over 1. Far larger ones are pixels."""


def read_yolo(path: Path, name: str, class_names: dict[int, str]) -> Record:
    marks = [_mark(line.split(), place, class_names) for place, line in read_lines(path)]
    return Record(name, marks, relative=True)


def find_class_names(folder: Path) -> dict[int, str]:
    if not (path := find_class_list(folder)):
        return {}
    if path.suffix != ".yaml":
        return dict(enumerate(line for _, line in read_lines(path)))
    try:
        names = yaml.load(read_text(path), yaml.BaseLoader)["names"]  # Every scalar stays text.
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return {int(number): name.strip() for number, name in pairs}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{path} has no valid list of class `names`. Correct it.") from error


def _mark(cells: list[str], place: str, class_names: dict[int, str]) -> Mark:
    number, *values = (to_number(cell, place) for cell in cells)
    if len(values) == 4:
        x, y, width, height = values
        xs, ys = [x - width / 2, x + width / 2], [y - height / 2, y + height / 2]
    elif len(values) >= 6 and len(values) % 2 == 0:  # An outline, or a turned box's corners.
        xs, ys = values[::2], values[1::2]
    else:
        raise InputError(f"{place}: expected `class x_centre y_centre width height`. Correct it.")
    if max(map(abs, values)) > _MAX_FRACTION or not number.is_integer():
        raise InputError(
            f"{place}: YOLO rows are a class number, then fractions of the photo's size from "
            "0 to 1. Export the labels again."
        )
    left, right, top, bottom = (
        min(max(edge, 0), 1) for edge in (min(xs), max(xs), min(ys), max(ys))
    )
    label = class_names.get(int(number), str(int(number)))
    return Mark((left, top, right - left, bottom - top), label)
