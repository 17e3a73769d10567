"""MOTChallenge text: `frame,id,left,top,width,height,flag,...`, all counted from 1."""

import re
from itertools import dropwhile, islice
from pathlib import Path

from hoglab.data.annotations.records import Mark, Record
from hoglab.data.spreadsheet import LINES_TO_JUDGE_BY, NUMBER, Spreadsheet
from hoglab.errors import InputError

# From MOT16 on, rows have nine values and the eighth is a class. These are vehicles and
# occluders: their flag is 0, yet to detect one is a false alarm.
_NOT_PEOPLE = {3, 4, 5, 6, 9, 10, 11}


def is_mot(sheet: Spreadsheet) -> bool:
    rows = islice(sheet.rows(), LINES_TO_JUDGE_BY)
    return any(len(cells) >= 6 and all(map(NUMBER.fullmatch, cells[:2])) for _, cells in rows)


def read_mot(sheet: Spreadsheet, photo_names: list[str]) -> list[Record]:
    """All frames from the first to the last row count as labelled."""
    marks: dict[int, list[Mark]] = {}
    for place, cells in dropwhile(lambda row: not NUMBER.fullmatch(row[1][0]), sheet.rows()):
        if len(cells) < 6:
            raise InputError(f"{place}: expected frame,id,left,top,width,height. Correct it.")
        values = sheet.numbers([*cells[:6], *filter(None, cells[6:])], place).tolist()
        frame, _, left, top, width, height, *rest = values
        if frame < 1:
            raise InputError(f"{place}: MOTChallenge counts frames from 1. Add 1 to each.")
        in_frame = marks.setdefault(int(frame), [])
        if not (len(rest) == 3 and rest[0] == 0 and rest[1] in _NOT_PEOPLE):
            in_frame.append(Mark((left - 1, top - 1, width, height), ignored=rest[:1] == [0]))
    sheet.check_numbers()
    first, last = min(marks), max(marks)
    frames = number_frames(photo_names, last)
    numbers = sorted(marks.keys() | {number for number in frames if first <= number <= last})
    return [
        Record(frames.get(number, f"frame {number}"), marks.get(number, []), id=number)
        for number in numbers
    ]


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
