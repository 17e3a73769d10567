"""CSV with a header, and a row for each box. Pixels are 0-based, and corners half-open."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from hoglab.arrays import Array
from hoglab.data.annotations.records import (
    Annotations,
    Form,
    Mark,
    Record,
    is_zero,
    to_box,
    to_size,
)
from hoglab.data.annotations.table_columns import (
    ANGLE,
    CROWD,
    DIFFICULT,
    PACKED,
    PHOTO_SIZES,
    Header,
    find_class_column,
    parse_header,
)
from hoglab.data.formats.spreadsheet import LINES_TO_JUDGE_BY, Row, Spreadsheet, column_key
from hoglab.data.text import to_number
from hoglab.errors import InputError

Cells = dict[str, str]
"""A row, by the keys of its columns."""

_FLAGS = dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True)
_FLAGS |= dict.fromkeys(("", "0", "0.0", "-1", "false", "no", "n"), False)
_NOTHING = {"", "nan", "na", "n/a", "null", "none", "[]"}
_RETINANET = ["filename", "xmin", "ymin", "xmax", "ymax", "class"]


def has_box_header(sheet: Spreadsheet) -> bool:
    return _find_header(sheet.rows()) is not None


def read_box_table(sheet: Spreadsheet, wanted: Sequence[str]) -> Annotations:
    header, rows = _read_rows(sheet)
    records = {row[header.photo]: Record(row[header.photo]) for row in rows.values()}
    rows = {
        place: row
        for place, row in rows.items()
        if not {row[key].lower() for key in header.box} <= _NOTHING
    }
    values = [_box(sheet, row, header, place) for place, row in rows.items()]
    boxes = np.reshape(values, (-1, 4))
    form = header.form or _packed_form(boxes, header, sheet)
    boxes, sizes = _boxes_and_photo_sizes(sheet, rows, header, boxes, form)
    sheet.check_numbers()
    class_key = find_class_column(header, list(rows.values()), wanted, sheet.path)
    for (place, row), box, size in zip(rows.items(), boxes.tolist(), sizes.tolist(), strict=True):
        record, stated = records[row[header.photo]], to_size(size[0], size[1], place)
        if stated and record.size not in (None, stated):
            raise InputError(f"{place} gives '{record.name}' a second size. Correct it.")
        record.size = stated or record.size
        label = re.sub(r"^(\d+)[.,]0+$", r"\1", row[class_key]) if class_key else None
        is_difficult = _is_set(row, DIFFICULT, place) or is_zero(row.get("visibility"))
        flags = is_difficult, _is_set(row, CROWD, place)
        record.marks.append(Mark(to_box(box, place), form, label, *flags))
    return Annotations("CSV", list(records.values()))


def _find_header(rows: Iterator[Row]) -> Header | None:
    headers = (parse_header(cells) for _, cells in islice(rows, LINES_TO_JUDGE_BY))
    return next(filter(None, headers), None)


def _read_rows(sheet: Spreadsheet) -> tuple[Header, dict[str, Cells]]:
    """The header, and the rows below it by their place."""
    lines = sheet.rows()
    header = _find_header(lines)
    if not header and sheet.path.name == "_annotations.csv":  # Roboflow's export for RetinaNet.
        header, lines = parse_header(_RETINANET), sheet.rows()
    if not header:
        raise InputError(_why_no_header(sheet))
    rows = {}
    for place, cells in lines:
        if cells[0] == header.headings[0] and list(map(column_key, cells)) == header.keys:
            continue  # Tables that were joined end to end.
        if any(cells[len(header.keys) :]):
            raise InputError(f"{place} has more cells than the header. Quote text with commas.")
        rows[place] = dict.fromkeys(header.keys, "") | dict(zip(header.keys, cells, strict=False))
        if not rows[place][header.photo]:
            raise InputError(f"{place} names no photo. Fill it in, or remove the row.")
    return header, rows


def _why_no_header(sheet: Spreadsheet) -> str:
    first = max((cells for _, cells in islice(sheet.rows(), 3)), key=len)
    keys = set(map(column_key, first))
    if "annotationid" in keys or "regionshapeattributes" in keys:
        return f"{sheet.path} keeps its boxes as JSON within cells. Export the labels as COCO."
    if parse_header(["filename", *first]):
        return f"{sheet.path} has no column that names the photos. Call it `filename`."
    return (
        f"{sheet.path} has no header that names the boxes' columns; it starts with "
        f"'{','.join(first)[:80]}'. Use `filename,xmin,ymin,xmax,ymax` or `image,x,y,width,height`."
    )


def _box(sheet: Spreadsheet, row: Cells, header: Header, place: str) -> Array:
    for key in ANGLE:
        if row.get(key) and to_number(row[key], place):
            raise InputError(
                f"{place} has a turned box, but a table cannot say about which point `{key}` "
                "turns it, or in which unit. Export COCO or YOLO OBB, or remove the column."
            )
    if header.box[0] in PACKED:
        return np.array(to_box(re.split(r"[\s,;]+", row[header.box[0]].strip("[]() ")), place))
    return sheet.numbers([row[key] for key in header.box], place)


def _packed_form(boxes: Array, header: Header, sheet: Spreadsheet) -> Form:
    """One box whose last two values are no greater than its first two shows them to be sizes."""
    if len(boxes) and (boxes[:, 2:] > boxes[:, :2]).all():
        raise InputError(
            f"{sheet.path}: `{header.box[0]}` may hold x, y, width and height, or two corners. "
            "Call the column `xywh` or `xyxy`."
        )
    return Form.CORNER_AND_SIZE


def _boxes_and_photo_sizes(
    sheet: Spreadsheet, rows: dict[str, Cells], header: Header, boxes: Array, form: Form
) -> tuple[Array, Array]:
    """Columns called `width` and `height`, or `w` and `h`, may be the photo's or the box's."""
    spare = set(header.keys) - set(header.box)
    if not (pair := next((pair for pair in PHOTO_SIZES if spare.issuperset(pair)), None)):
        return boxes, np.zeros((len(boxes), 2))
    stated = [sheet.numbers([row[key] or "0" for key in pair], at) for at, row in rows.items()]
    sizes = np.reshape(stated, (-1, 2))
    own = abs(boxes[:, 2:] - boxes[:, :2]) if form is Form.CORNERS else boxes[:, 2:]
    if pair in PHOTO_SIZES[-2:] and np.allclose(sizes, own, atol=1):
        return boxes, np.zeros_like(sizes)
    if header.box[2:] == ("w", "h") and (sizes > 0).all() and (sizes <= own).all():
        return np.hstack([boxes[:, :2], sizes]), own
    return boxes, sizes


def _is_set(row: Cells, keys: tuple[str, ...], place: str) -> bool:
    cells = [row.get(key, "") for key in keys]
    for cell in cells:
        if cell.lower() not in _FLAGS:
            raise InputError(
                f"{place}: expected 0 or 1 for whether to ignore the box, found '{cell}'."
            )
    return any(_FLAGS[cell.lower()] for cell in cells)
