"""From a file's numbers to boxes in the upright photo. Every format passes through these checks."""

import math
from collections.abc import Iterable

from hoglab.data.annotations.records import Box, Form, Mark, Record
from hoglab.errors import InputError

Size = tuple[int, int]

MAX_FRACTION = 1.5
"""Rounding and loose drawing give fractions a little over 1. Far larger values are pixels."""


class WrongSizeError(Exception):
    """The photo was resized or turned after it was labelled."""


def all_small(marks: Iterable[Mark]) -> bool:
    return all(abs(value) <= MAX_FRACTION for mark in marks for value in mark.values)


def in_fractions(record: Record, all_are_small: bool, place: str) -> bool:
    """Where other photos' boxes are in pixels, (0, 0, 1, 1) is a stray click, not the photo."""
    values = [value for mark in record.marks for value in mark.values]
    is_whole = all(value == int(value) for value in values)
    if not any(values) or not all_small(record.marks) or (is_whole and not all_are_small):
        return False
    corner_and_size = (Form.CORNER_AND_SIZE, Form.CORNER_FROM_1_AND_SIZE)
    if any(mark.form in corner_and_size for mark in record.marks):
        raise InputError(
            f"{place} gives the boxes of '{record.name}' as fractions, whose x and y may be a "
            "corner or the centre. Convert them to pixels; or, in a table, call those columns "
            "x_center and y_center, or give xmin, ymin, xmax and ymax."
        )
    return True


def place_boxes(record: Record, size: Size, orientation: int, are_fractions: bool) -> list[Box]:
    """The box of each mark. `size` is the upright photo's, and `orientation` its EXIF tag."""
    seen_on_its_side = orientation >= 5 and record.size == size[::-1] != size
    seen = (size[1], size[0]) if seen_on_its_side else size
    if record.size and record.size != seen and not are_fractions:
        raise WrongSizeError("labelled at {:g}x{:g}, but is {}x{}".format(*record.size, *size))
    boxes = [
        _upright_hull(_scaled(mark, seen) if are_fractions else _in_pixels(mark), mark.rotation)
        for mark in record.marks
    ]
    return [_turned(box, orientation, size) for box in boxes] if seen_on_its_side else boxes


def find_fault(box: Box, size: Size) -> str | None:
    x, y, width, height = box
    if width <= 0 or height <= 0:
        return "empty"
    if x >= size[0] or y >= size[1] or x + width <= 0 or y + height <= 0:
        return "outside the photo"
    return None


def _in_pixels(mark: Mark) -> Box:
    x, y, width, height = mark.values
    match mark.form:
        case Form.CORNER_AND_SIZE:
            return mark.values
        case Form.CORNER_FROM_1_AND_SIZE:
            return x - 1, y - 1, width, height
        case Form.CENTRE_AND_SIZE:
            return x - width / 2, y - height / 2, width, height
        case _:
            return _from_corners(mark.values, origin=int(mark.form is Form.CORNERS_FROM_1))


def _from_corners(corners: Box, origin: int) -> Box:
    x1, y1, x2, y2 = corners
    left, top = min(x1, x2) - origin, min(y1, y2) - origin
    if {x1 - x2, y1 - y2} & {0, origin}:  # No extent, in either convention.
        return left, top, 0, 0
    return left, top, max(x1, x2) - left, max(y1, y2) - top


def _scaled(mark: Mark, size: Size) -> Box:
    """From fractions, clipped to the photo."""
    is_centred = mark.form is Form.CENTRE_AND_SIZE
    x, y, width, height = _in_pixels(mark) if is_centred else _from_corners(mark.values, origin=0)
    left, top, right, bottom = (min(max(edge, 0), 1) for edge in (x, y, x + width, y + height))
    across, down = size
    return _rounded(left * across, top * down, (right - left) * across, (bottom - top) * down)


def _upright_hull(box: Box, degrees: float) -> Box:
    x, y, width, height = box
    if not degrees or width <= 0 or height <= 0:
        return box
    cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    across, down = width * cos + height * sin, width * sin + height * cos
    return _rounded(x + (width - across) / 2, y + (height - down) / 2, across, down)


def _rounded(x: float, y: float, width: float, height: float) -> Box:
    """Undoes the error of fractions that were written with six decimals."""
    return round(x, 2), round(y, 2), round(width, 2), round(height, 2)


def _turned(box: Box, orientation: int, upright_size: Size) -> Box:
    """From the pixels as stored to the upright photo, for the orientations that swap the sides."""
    y, x, height, width = box
    if orientation in (6, 7):
        x = upright_size[0] - x - width
    if orientation in (7, 8):
        y = upright_size[1] - y - height
    return x, y, width, height
