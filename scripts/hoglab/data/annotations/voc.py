"""Pascal VOC: an XML file for each photo. Corners are 1-based and inclusive."""

import math
from dataclasses import replace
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


def read_voc(root: Element, path: Path, name: str) -> Annotations:
    """`name` comes from the XML file's own name, because `<filename>` is often wrong."""
    size = to_size(_text(root, "size/width"), _text(root, "size/height"), f"{path}, <size>")
    objects = [one for one in root.findall("object") if not is_true(_text(one, "deleted"))]
    marks = [
        replace(mark, label=_text(one, "name"), is_difficult=is_true(_text(one, "difficult")))
        for one in objects
        for mark in _shapes(one, path)
    ]
    return Annotations("Pascal VOC", [Record(name, marks, size)])


def _shapes(element: Element, path: Path) -> list[Mark]:
    """Some tools put all boxes of a class into one <object>."""
    if (turned := element.find("robndbox")) is not None:  # roLabelImg's.
        place = f"{path}, <robndbox>"
        values = to_box((_text(turned, tag) for tag in ("cx", "cy", "w", "h")), place)
        degrees = math.degrees(to_number(_text(turned, "angle"), place))
        return [Mark(values, Form.CENTRE_AND_SIZE, rotation=degrees)]
    if boxes := [box for box in element.findall("bndbox") if "".join(box.itertext()).strip()]:
        if any(to_number(_text(box, "angle") or 0, str(path)) for box in boxes):
            raise InputError(f"{path}: an <angle> may be degrees or radians. Export upright boxes.")
        # CVAT keeps the rotation among the attributes.
        degrees = to_number(_text(element, "*/attribute[name='rotation']/value") or 0, str(path))
        tags, place = ("xmin", "ymin", "xmax", "ymax"), f"{path}, <bndbox>"
        corners = [to_box((_text(box, tag) for tag in tags), place) for box in boxes]
        return [Mark(values, Form.CORNERS_FROM_1, rotation=degrees) for values in corners]
    outline = [node.text for node in element.findall("polygon//*") if node.tag[0] in "xy"]
    return [Mark(corners_around(outline, f"{path}, <polygon>"), Form.CORNERS)]


def _text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
