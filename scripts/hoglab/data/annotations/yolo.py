"""YOLO text: a file for each photo, with `class x_centre y_centre width height` in fractions.

A longer row is a box with a score, a box with keypoints, or an outline.
"""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hoglab.data.annotations.placing import MAX_FRACTION
from hoglab.data.annotations.records import (
    Annotations,
    Box,
    Form,
    Mark,
    Record,
    corners_around,
    to_box,
)
from hoglab.data.conventions import YAML_SUFFIXES, read_data_yaml
from hoglab.data.formats.spreadsheet import NUMBER
from hoglab.data.text import read_lines, to_number
from hoglab.errors import InputError

_VISIBILITIES = {0, 1, 2}
_MOST_ROWS = 0.9


def is_yolo(path: Path) -> bool:
    rows = [line.split() for _, line in read_lines(path)]
    return all(
        len(row) >= 5 and all(map(NUMBER.fullmatch, row)) and to_number(row[3], str(path)) <= 1
        for row in rows
    )


@dataclass
class YoloReader:
    class_list: Path | None
    """A data.yaml, or a text file with a name on each line."""
    outlines: dict[str, list[float]] = field(default_factory=dict)
    """The rows that were read as outlines, by their place."""

    def read(self, path: Path, name: str) -> Annotations:
        marks = [self._mark(line.split(), place) for place, line in read_lines(path)]
        return Annotations("YOLO", [Record(name, marks)], list(self.names.values()))

    def check_outlines(self) -> None:
        """Refuse outlines that may as well be boxes with keypoints, or with a score and a track."""
        rows = list(self.outlines.values())
        if len(set(map(len, rows))) != 1 or self.settings.get("task") in ("segment", "obb"):
            return
        are_tracks = all(len(row) == 6 and row[5] == 1 for row in rows)
        are_poses = np.mean([_may_be_pose(row) for row in rows]) >= _MOST_ROWS
        if are_tracks or (are_poses and not all(map(_is_convex, rows))):
            raise InputError(
                f"{next(iter(self.outlines))}: these {len(rows[0])} values may be an outline, or a "
                f"box and {'a score and a track' if are_tracks else 'keypoints'}. Say which in a "
                "data.yaml with the class `names`: `task: segment` for outlines, or "
                f"`kpt_shape: [{len(rows[0]) // 2 - 2}, 2]` for boxes."
            )

    @cached_property
    def settings(self) -> dict[str, Any]:
        if not self.class_list:
            return {}
        if self.class_list.suffix.lower() in YAML_SUFFIXES:
            return read_data_yaml(self.class_list)
        return {"names": [line.strip(",;\t") for _, line in read_lines(self.class_list)]}

    @cached_property
    def names(self) -> dict[int, str]:
        names = self.settings.get("names") or []
        try:
            pairs = enumerate(names) if isinstance(names, list) else names.items()
            return dict(sorted((int(number), name.strip()) for number, name in pairs))
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"{self.class_list} has no valid list of class `names`. Correct it."
            ) from error

    def _mark(self, cells: list[str], place: str) -> Mark:
        number = _class_number(cells, place)
        values = [to_number(cell, place) for cell in cells[1:]]
        if self.names and number not in self.names:
            raise InputError(
                f"{place} has class {number}, which {self.class_list} does not name: it counts "
                f"from {min(self.names)} to {max(self.names)}. Correct one of the two."
            )
        box, form = self._extent(values, place)
        return Mark(box, form, self.names.get(number, str(number)))

    def _extent(self, values: list[float], place: str) -> tuple[Box, Form]:
        box, rest = to_box(values[:4], place), values[4:]
        if max(map(abs, box)) > MAX_FRACTION:
            raise InputError(
                f"{place}: YOLO rows are a class number, then fractions of the photo's size from "
                "0 to 1. These look like pixels. Export the labels again."
            )
        if self._belong_to_a_box(rest, place):
            return box, Form.CENTRE_AND_SIZE
        if len(rest) % 2 or max(map(abs, rest)) > MAX_FRACTION:
            raise InputError(
                f"{place}: what follows the first four values is not a score from 0 to 1, the "
                "rest of an outline, or keypoints with a `kpt_shape` in data.yaml. Remove it."
            )
        self.outlines[place] = values
        return corners_around(values, place), Form.CORNERS

    def _belong_to_a_box(self, rest: list[float], place: str) -> bool:
        """Whether the values after the first four are none, a score, or keypoints."""
        if not rest or (len(rest) == 1 and 0 <= rest[0] <= 1):
            return True
        if shape := self.settings.get("kpt_shape"):
            expected = np.prod([to_number(side, f"{self.class_list}, kpt_shape") for side in shape])
            if len(rest) not in (expected, expected + 1):
                raise InputError(
                    f"{place} has {len(rest)} values after its box, but `kpt_shape` in "
                    f"{self.class_list} makes {expected:g}. Correct one of the two."
                )
            return True
        flags = set(rest[2::3])
        is_no_outline = 2 in flags or len(rest) % 2 == 1 or not any(rest)
        return len(rest) % 3 == 0 and flags <= _VISIBILITIES and is_no_outline


def _class_number(cells: list[str], place: str) -> int:
    number = to_number(cells[0], place) if len(cells) >= 5 and NUMBER.fullmatch(cells[0]) else -1
    if number < 0 or number % 1:
        raise InputError(
            f"{place}: YOLO rows are `class x_centre y_centre width height`, with the class as a "
            f"number from 0. Found '{' '.join(cells)[:60]}'. Export the labels as YOLO or COCO."
        )
    return int(number)


def _may_be_pose(values: list[float]) -> bool:
    """Whether the first four are a box in the photo, and the other points lie at it or at 0, 0."""
    centre, size, *points = np.reshape(values, (-1, 2))
    is_inside = (abs(centre - 0.5) + size / 2 <= 0.52).all()
    return is_inside and all((abs(at - centre) <= 0.75 * size).all() for at in points if at.any())


def _is_convex(values: list[float]) -> bool:
    """As the corners of a turned box are. A triangle always is, so it shows nothing."""
    points = np.array(list(dict.fromkeys(zip(values[::2], values[1::2], strict=True))), np.float32)
    return len(points) > 3 and cv2.isContourConvex(points)
