"""CVAT for images: one XML file for all photos, in 0-based pixels."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from hoglab.data.annotations.records import (
    Annotations,
    Form,
    Mark,
    Record,
    corners_around,
    is_true,
    to_box,
    to_size,
)
from hoglab.data.text import to_number
from hoglab.errors import InputError

_BOXES = {
    "box": (("xtl", "ytl", "xbr", "ybr"), Form.CORNERS),
    "mask": (("left", "top", "width", "height"), Form.CORNER_AND_SIZE),
}
_SHAPES = ("box", "mask", "polygon", "ellipse")


def read_cvat(root: Element, path: Path) -> Annotations:
    records = []
    for image in root.findall("image"):
        place = f"{path}, image '{image.get('name')}'"
        marks = [_mark(shape, place) for shape in image if shape.tag in _SHAPES]
        size = to_size(image.get("width"), image.get("height"), place)
        records.append(Record(image.get("name", ""), marks, size))
    classes = [name.text or "" for name in root.findall("meta//label/name")]
    return Annotations("CVAT", records, classes)


def _mark(shape: Element, place: str) -> Mark:
    rotation = to_number(shape.get("rotation", 0), place)
    if shape.tag == "polygon":
        values = corners_around(re.split("[,;]", shape.get("points", "")), place)
        form = Form.CORNERS
    elif shape.tag == "ellipse":
        if rotation % 90:
            raise InputError(f"{place} has a turned ellipse. Export the labels as COCO.")
        x, y, across, down = to_box(map(shape.get, ("cx", "cy", "rx", "ry")), place)
        values, form = (x, y, 2 * across, 2 * down), Form.CENTRE_AND_SIZE
    else:
        keys, form = _BOXES[shape.tag]
        values = to_box(map(shape.get, keys), place)
    flags = {flag.get("name") for flag in shape.findall("attribute") if is_true(flag.text)}
    is_crowd = bool(flags & {"iscrowd", "is_crowd", "ignore"})
    return Mark(values, form, shape.get("label"), "difficult" in flags, is_crowd, rotation)
