"""What the columns of a table of boxes hold. Keys are headings as `column_key` gives them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from hoglab.data.annotations.records import Form
from hoglab.data.formats.spreadsheet import NUMBER, column_key
from hoglab.data.text import name_key
from hoglab.errors import InputError

_SIZES = (("w", "h"), ("width", "height"))
_TOP_LEFT = (("xmin", "ymin"), ("x1", "y1"), ("minx", "miny"), ("left", "top"))
_BOTTOM_RIGHT = (("xmax", "ymax"), ("x2", "y2"), ("maxx", "maxy"), ("right", "bottom"))
_CENTRES = (
    *((f"x{word}", f"y{word}") for word in ("center", "centre", "c")),
    *((f"{word}x", f"{word}y") for word in ("center", "centre", "c")),
)
_BOX_SIZES = (("boxwidth", "boxheight"), ("bboxwidth", "bboxheight"), *_SIZES)
_LAYOUTS = (
    (zip(_TOP_LEFT, _BOTTOM_RIGHT, strict=True), Form.CORNERS),
    (product((*_TOP_LEFT, ("x", "y")), _BOX_SIZES), Form.CORNER_AND_SIZE),
    (product(_CENTRES, _BOX_SIZES), Form.CENTRE_AND_SIZE),
)
PACKED = {"xywh": Form.CORNER_AND_SIZE, "xyxy": Form.CORNERS, "bbox": None, "box": None}
"""Columns that hold all four numbers. Where the form is None, the numbers must show it."""
_BOXES: dict[tuple[str, ...], Form | None] = {
    tuple(prefix + key for key in first + second): form
    for pairs, form in _LAYOUTS
    for first, second in pairs
    for prefix in ("bbox", "box", "bb", "bndbox", "roi", "")
}
"""The sets of columns that can place a box, in order of preference."""
_BOXES |= {(key,): form for key, form in PACKED.items()}
PHOTO_SIZES = (
    *(
        (owner + width, owner + height)
        for owner in ("image", "img", "im", "photo", "original")
        for width, height in _SIZES
    ),
    *_SIZES,
)
DIFFICULT = ("difficult",)
CROWD = ("ignore", "ignored", "iscrowd", "isgroupof")
ANGLE = ("rotation", "angle", "theta")

_PHOTO = (
    *("filename", "image", "file", "imagename", "imagepath", "filepath", "path", "imagefile"),
    *("imagefilename", "imgname", "imgpath", "img", "photo", "imageid", "imgid", "name"),
    *("fname", "imageurl", "frame"),
)
_CLASS = ("class", "label", "classname", "labelname", "category", "categoryname", "name")
_LIKE_A_CLASS = re.compile(r"class|label(?!l?e[rd])|categor|species|type$|kind$|^(cls|tag|object$)")
_NOT_A_CLASS = re.compile(
    r"^(|unnamed\d*|id|index|visibility|is(?!sue)\w+|source|split|set|subset|fold|group|site|pose)$"
    r"|^(area|url|attributes)$"
    r"|(score|conf|confidence|probability|date|time|timestamp|folder|path|by)$"
    r"|^(note|comment|remark|annotator|user|track|frame|occlu|trunc|image|img|file|patient|video)"
    r"(?!class|label|categor)"
)
_MAX_CLASSES = 200


@dataclass(frozen=True)
class Header:
    headings: list[str]
    keys: list[str]
    photo: str
    box: tuple[str, ...]
    """Four columns, or one of PACKED."""
    form: Form | None


def parse_header(headings: list[str]) -> Header | None:
    """None unless this row names the columns of a photo and a box."""
    keys = list(map(column_key, headings))
    photo = next((key for key in _PHOTO if key in keys), None)
    box = next(filter(set(keys).issuperset, _BOXES), None)
    return Header(headings, keys, photo, box, _BOXES[box]) if photo and box else None


def find_class_column(
    header: Header, rows: list[dict[str, str]], wanted: Sequence[str], path: Path
) -> str | None:
    """By its heading, or else by holding a wanted class. None if the boxes have no classes."""
    columns = _spare_columns(header, rows)
    named = [key for key in _CLASS if key in columns]
    others = [key for key in columns if key not in (*named, *_PHOTO)]
    words = {name_key(name) for name in wanted if not NUMBER.fullmatch(name)}
    others = [key for key in others if columns[key] & words or not _NOT_A_CLASS.search(key)]
    likely = [key for key in others if _LIKE_A_CLASS.search(key)]
    for key in [*named, *likely] or others:
        if columns[key].intersection(map(name_key, wanted)):
            return key
    texts = [key for key in columns if not all(map(NUMBER.fullmatch, columns[key]))]
    if named:  # Names are better than the numbers beside them.
        return min(named, key=lambda key: key not in texts)
    likely = [key for key in likely if key in texts] or likely
    if len(likely) == 1:
        return likely[0]
    if doubtful := likely or [key for key in others if _may_be_classes(columns[key], wanted)]:
        headings = " or ".join(f"`{header.headings[header.keys.index(key)]}`" for key in doubtful)
        raise InputError(
            f"{path} has no column called `class`, but {headings} may hold the classes. "
            "Call that column `class`; or, if all boxes are of one class, remove it."
        )
    return None


def _spare_columns(header: Header, rows: list[dict[str, str]]) -> dict[str, set[str]]:
    """The distinct values of each column that holds any, and has no other meaning."""
    understood = {header.photo, *DIFFICULT, *CROWD, *ANGLE}.union(*PHOTO_SIZES, *_BOXES)
    cells = {key: {row[key] for row in rows} - {""} for key in header.keys if key not in understood}
    return {key: set(map(name_key, values)) for key, values in cells.items() if values}


def _may_be_classes(values: set[str], wanted: Sequence[str]) -> bool:
    """A few words may; and, where a class must be picked out, so may one word or whole numbers."""
    if len(values) > _MAX_CLASSES:
        return False
    if all(map(NUMBER.fullmatch, values)):
        return bool(wanted) and len(values) > 1 and all(map(str.isdecimal, values))
    return bool(wanted) or len(values) > 1
