"""PASCAL 1.0 text, of the original INRIA and Penn-Fudan sets. Corners are 1-based and inclusive."""

import re
from pathlib import Path

from hoglab.data.annotations.records import Annotations, Form, Mark, Record, to_box
from hoglab.errors import InputError

_SIZE = re.compile(r"^Image size.*: *(\d+) x (\d+)", re.MULTILINE)
_LINE = re.compile(r'^Bounding box for object \d+ "(.*?)".*:(.*)$', re.MULTILINE)
_CORNERS = re.compile(r"\((.+),(.+)\) *- *\((.+),(.+)\)")


def is_pascal_text(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(1024)
    return b"PASCAL Annotation" in start or b"Image filename" in start


def read_pascal_text(path: Path, name: str) -> Annotations:
    text = path.read_text(encoding="latin-1")  # The encoding of INRIA's files.
    marks = []
    for label, place in _LINE.findall(text):
        if not (corners := _CORNERS.search(place)):
            raise InputError(f"{path}: expected `(x1, y1) - (x2, y2)`, found '{place}'. Mend it.")
        box = to_box(corners.groups(), str(path))
        # `PASpersonWalking` and `PASpersonStanding` are poses of the class `person`.
        pascal_class = re.match(r"PAS([a-z]+)", label)
        marks.append(Mark(box, Form.CORNERS_FROM_1, pascal_class[1] if pascal_class else label))
    size = _SIZE.search(text)
    record = Record(name, marks, (int(size[1]), int(size[2])) if size else None)
    return Annotations("PASCAL 1.0", [record])
