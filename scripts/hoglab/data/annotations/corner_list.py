"""Lines of `name x1 y1 x2 y2`, 1-based and inclusive. A name alone is a photo with no objects."""

from pathlib import Path

from hoglab.data.annotations.records import Mark, Record, from_corners, group_marks, to_box
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.data.text import read_lines
from hoglab.errors import InputError


def read_corner_list(path: Path) -> list[Record]:
    return group_marks(_parse(line, place) for place, line in read_lines(path))


def _parse(line: str, place: str) -> tuple[str, Mark | None]:
    if line.strip('"').lower().endswith(tuple(IMAGE_SUFFIXES)):
        return line.strip('"'), None
    name, *corners = line.rsplit(maxsplit=4)
    if len(corners) != 4:
        raise InputError(f"{place}: expected `name x1 y1 x2 y2`, found {line[:80]!r}. Correct it.")
    return name.strip('"'), Mark(from_corners(to_box(corners, place), origin=1))
