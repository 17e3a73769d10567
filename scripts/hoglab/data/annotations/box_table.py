"""CSV with a header, and a row for each box. Pixels are 0-based, and corners half-open."""

from collections.abc import Iterator
from itertools import islice

from hoglab.data.annotations.records import Mark, Record, from_corners, group_marks
from hoglab.data.spreadsheet import LINES_TO_JUDGE_BY, Row, Spreadsheet, column_key
from hoglab.errors import InputError

_NAME = (
    "filename",
    "image",
    "file",
    "imagename",
    "imagepath",
    "filepath",
    "path",
    "imageid",
    "name",
)
_CLASS = ("class", "label", "classname", "labelname", "category")
_IGNORED = ("ignore", "ignored", "difficult", "iscrowd", "isgroupof")
_CORNERS = (("xmin", "ymin", "xmax", "ymax"), ("x1", "y1", "x2", "y2"))
_SIDES = (
    ("x", "y", "width", "height"),
    ("x", "y", "w", "h"),
    ("left", "top", "width", "height"),
    ("bboxx", "bboxy", "bboxwidth", "bboxheight"),
)
_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True)
_FLAGS |= dict.fromkeys(("", "0", "0.0", "false", "no", "n"), False)


def read_box_table(sheet: Spreadsheet) -> list[Record]:
    records = group_marks(_named_marks(sheet))
    sheet.check_numbers()
    boxes = [mark.box for record in records for mark in record.marks]
    if boxes and all(max(box) <= 1 for box in boxes):
        raise InputError(f"{sheet.path} gives boxes as fractions. Convert them to pixels.")
    return records


def has_box_header(sheet: Spreadsheet) -> bool:
    return _find_header(sheet.rows()) is not None


def _find_header(rows: Iterator[Row]) -> tuple[list[str], str, tuple[str, ...]] | None:
    """All column keys, the one that names the photo, and the four that place the box."""
    for _, cells in islice(rows, LINES_TO_JUDGE_BY):
        keys = [column_key(cell) for cell in cells]
        names = [key for key in _NAME if key in keys]
        layouts = [layout for layout in _CORNERS + _SIDES if set(layout) <= set(keys)]
        if names and layouts:
            return keys, names[0], layouts[0]
    return None


def _named_marks(sheet: Spreadsheet) -> Iterator[tuple[str, Mark | None]]:
    rows = sheet.rows()
    if not (header := _find_header(rows)):
        raise InputError(
            f"{sheet.path} has no header that names the boxes' columns. "
            "Add `filename,xmin,ymin,xmax,ymax` or `image,x,y,width,height`."
        )
    keys, name_key, layout = header
    for place, cells in rows:
        if [column_key(cell) for cell in cells] == keys:  # Tables that were joined end to end.
            continue
        if any(cells[len(keys) :]):
            raise InputError(f"{place} has more cells than the header. Quote text with commas.")
        row = dict(zip(keys, cells, strict=False))
        name, values = row.get(name_key), [row.get(key, "") for key in layout]
        if not name:
            raise InputError(f"{place} names no photo. Fill it in, or remove the row.")
        if not any(values):
            yield name, None
            continue
        box = tuple(sheet.numbers(values, place).tolist())
        box = from_corners(box, origin=0) if layout in _CORNERS else box
        label = next((row[key] for key in _CLASS if row.get(key)), None)
        yield name, Mark(box, label, any(_flag(row.get(key, ""), place) for key in _IGNORED))


def _flag(cell: str, place: str) -> bool:
    if cell.lower() not in _FLAGS:
        raise InputError(f"{place}: expected 0 or 1 for whether to ignore the box, found '{cell}'.")
    return _FLAGS[cell.lower()]
