"""LabelMe: a JSON file for each photo, with shapes in 0-based pixels."""

import math
from pathlib import Path
from typing import Any

from hoglab.data.annotations.records import (
    NO_EXTENT,
    Annotations,
    Form,
    Mark,
    Record,
    corners_around,
    is_true,
    to_size,
)

_WITHOUT_AREA = ("point", "points", "line", "linestrip")


def read_labelme(document: dict[str, Any], path: Path, name: str) -> Annotations:
    """Polygons of one label and `group_id` are the parts of one object."""
    objects: dict[Any, list[dict[str, Any]]] = {}
    for index, shape in enumerate(document["shapes"]):
        is_part = shape.get("group_id") is not None and _type(shape) == "polygon"
        if shape["label"] != "_background_":
            key = (shape["label"], shape["group_id"]) if is_part else index
            objects.setdefault(key, []).append(shape)
    marks = [_mark(parts, str(path)) for parts in objects.values()]
    size = to_size(document.get("imageWidth"), document.get("imageHeight"), str(path))
    return Annotations("LabelMe", [Record(name, marks, size)])


def _mark(parts: list[dict[str, Any]], place: str) -> Mark:
    shape, label = parts[0], str(parts[0]["label"])
    if _type(shape) in _WITHOUT_AREA:  # Keypoints, whose labels are not classes of object.
        return Mark(NO_EXTENT, Form.CORNERS, is_difficult=True)
    corners = corners_around([value for part in parts for value in _outline(part)], place)
    if label == "__ignore__":
        return Mark(corners, Form.CORNERS, is_crowd=True)
    flags = shape | (shape.get("flags") or {})
    return Mark(corners, Form.CORNERS, label, is_difficult=is_true(flags.get("difficult")))


def _outline(shape: dict[str, Any]) -> list[float]:
    if _type(shape) != "circle":
        return [value for x, y in shape["points"] for value in (x, y)]
    (x, y), radius = shape["points"][0], math.dist(*shape["points"])
    return [x - radius, y - radius, x + radius, y + radius]


def _type(shape: dict[str, Any]) -> str:
    return shape.get("shape_type") or "polygon"
