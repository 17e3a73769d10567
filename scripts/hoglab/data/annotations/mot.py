"""MOTChallenge text: `frame,id,left,top,width,height,flag,class,visibility`, counted from 1."""

import re
from dataclasses import dataclass
from itertools import dropwhile, islice
from pathlib import Path

from hoglab.data.annotations.records import Annotations, Form, Mark, Record, to_box, to_size
from hoglab.data.files import list_images
from hoglab.data.formats.spreadsheet import LINES_TO_JUDGE_BY, NUMBER, Spreadsheet, column_key
from hoglab.data.text import read_lines
from hoglab.errors import InputError

_VEHICLES_AND_OCCLUDERS = frozenset({3, 4, 5, 6, 9, 10, 11})
_CROWD = 13


@dataclass(frozen=True)
class Protocol:
    min_visibility: float = 0.25
    """An object that is less visible is ignored."""
    background: frozenset[int] = _VEHICLES_AND_OCCLUDERS
    """Classes whose flag is 0, yet to detect one is a false alarm."""


_PROTOCOLS = {
    "MOT16": Protocol(0.5),
    "MOT17": Protocol(0.5),
    "MOT20": Protocol(0.25, _VEHICLES_AND_OCCLUDERS - {6}),
}


@dataclass(frozen=True)
class _Row:
    place: str
    frame: int
    box: list[float]
    counts: bool
    class_number: float
    """Negative where there is none. MOT15 has a position in the world here."""
    visibility: float | None


def is_mot(sheet: Spreadsheet) -> bool:
    """Rows of numbers, with no header or with one that starts with the frame and the track."""
    for _, cells in islice(sheet.rows(), LINES_TO_JUDGE_BY):
        if sum(map(bool, cells)) >= 6:
            is_header = re.fullmatch(r"frame\w*id|frame\w*track\w*", column_key("".join(cells[:2])))
            return bool(is_header) or all(map(NUMBER.fullmatch, cells[:2]))
    return False


def read_mot(sheet: Spreadsheet, images: Path) -> Annotations:
    """All frames from the first to the last row count as labelled."""
    lines = dropwhile(lambda row: not NUMBER.fullmatch(row[1][0]), sheet.rows())
    rows = [_row(sheet, cells, place) for place, cells in lines]
    sheet.check_numbers()
    if not rows:
        return Annotations("MOTChallenge", [])
    (protocol, size), names = _about_sequence(sheet.path), _class_names(rows, sheet.path)
    marks: dict[int, list[Mark]] = {}
    for row in rows:
        marks.setdefault(row.frame, []).extend(_marks(row, names, protocol))
    first, last = min(marks), max(marks)
    frames = number_frames([str(path.relative_to(images)) for path in list_images(images)], last)
    numbers = sorted(marks.keys() | {number for number in frames if first <= number <= last})
    records = [
        Record(frames.get(number, f"frame {number}"), marks.get(number, []), size, number)
        for number in numbers
    ]
    return Annotations("MOTChallenge", records, list(names.values()))


def _row(sheet: Spreadsheet, cells: list[str], place: str) -> _Row:
    last = max(index for index, cell in enumerate(cells) if cell)
    cells = [*cells[:6], *(cell or "-1" for cell in cells[6 : last + 1])]
    if not 6 <= len(cells) <= 10:
        raise InputError(
            f"{place} has {len(cells)} values. MOTChallenge rows are frame,id,left,top,width,"
            "height and up to four more; any other table needs a header. Correct it."
        )
    values = sheet.numbers(cells, place).tolist()
    if values[0] < 1:
        raise InputError(f"{place}: MOTChallenge counts frames from 1. Add 1 to each.")
    visibility = values[8] if len(values) == 9 and values[8] >= 0 else None
    if (visibility or 0) > 1:
        raise InputError(f"{place}: the ninth value is a visibility from 0 to 1. Correct it.")
    class_number = values[7] if len(values) > 7 else -1
    return _Row(place, int(values[0]), values[2:6], values[6:7] != [0], class_number, visibility)


def _class_names(rows: list[_Row], path: Path) -> dict[float, str]:
    """From CVAT's labels.txt; else the numbers, if several classes count; else none."""
    if any(row.class_number < 0 or row.class_number % 1 for row in rows):
        return {}
    if not (class_list := path.with_name("labels.txt")).is_file() or class_list == path:
        numbers = sorted({row.class_number for row in rows if row.counts})
        return {number: f"{number:g}" for number in numbers} if len(numbers) > 1 else {}
    names: dict[float, str] = dict(enumerate((line for _, line in read_lines(class_list)), start=1))
    for row in rows:
        if row.class_number not in names:
            raise InputError(
                f"{row.place} has class {row.class_number:g}, which {class_list} does not name: "
                f"it counts from 1 to {len(names)}. Correct one of the two."
            )
    return names


def _marks(row: _Row, names: dict[float, str], protocol: Protocol) -> list[Mark]:
    """The row's box, or none."""
    label = names.get(row.class_number)
    is_benchmark_class = not label and not row.counts and row.visibility is not None
    if is_benchmark_class and row.class_number in protocol.background:
        return []
    is_hidden = row.visibility is not None and row.visibility < protocol.min_visibility
    box, is_crowd = to_box(row.box, row.place), is_benchmark_class and row.class_number == _CROWD
    return [Mark(box, Form.CORNER_FROM_1_AND_SIZE, label, is_hidden or not row.counts, is_crowd)]


def _about_sequence(path: Path) -> tuple[Protocol, tuple[float, float] | None]:
    """The protocol goes by a name such as MOT17-04, in seqinfo.ini or else in the file's path."""
    about = path.absolute().parent.parent / "seqinfo.ini"
    text = about.read_text(encoding="utf-8", errors="replace") if about.is_file() else ""
    name = re.search("|".join(_PROTOCOLS), " ".join([text, *path.absolute().parts[:-6:-1]]).upper())
    sides = dict(re.findall(r"im(Width|Height) *= *(\d+)", text))
    size = to_size(sides.get("Width"), sides.get("Height"), str(about))
    return _PROTOCOLS[name[0]] if name else Protocol(), size


def number_frames(names: list[str], last: int) -> dict[int, str]:
    """By the numbers that are the files' names, as in `000001.jpg`; else by position, from 1.

    With fewer photos than the `last` labelled frame, some are missing, and positions would put
    boxes on the wrong ones. The number that ends a name such as `frame_7` then counts too.
    """
    stems = [Path(name).stem for name in names]
    endings = [int(found[0]) for stem in stems if (found := re.search(r"\d+$", stem))]
    are_numbers = all(map(str.isdecimal, stems)) and min(endings) > 0
    if not are_numbers and last <= len(names):
        return dict(enumerate(names, start=1))
    if len(set(endings)) < len(names):
        raise InputError(
            f"The {len(names)} photos cannot be matched with frames 1 to {last}: their numbers "
            "repeat or are missing. Give `images` the frames of one sequence, named by number."
        )
    first = int(min(endings) == 0)
    return {number + first: name for number, name in zip(endings, names, strict=True)}
