"""Lines of `name x1 y1 x2 y2`, 1-based and inclusive. A name alone is a photo with no objects."""

import re
from pathlib import Path

from hoglab.data.annotations.records import Annotations, Form, Mark, group_marks, to_box
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.data.text import read_lines
from hoglab.errors import InputError

_SUFFIX = "|".join(map(re.escape, sorted(IMAGE_SUFFIXES)))
_NAME_AND_REST = re.compile(rf'"?(.+(?:{_SUFFIX}))"?(?:\s+(.*))?', re.IGNORECASE)


def read_corner_list(path: Path) -> Annotations:
    lines = read_lines(path)
    return Annotations("corner list", group_marks(_parse(line, place) for place, line in lines))


def _parse(line: str, place: str) -> tuple[str, Mark | None]:
    if found := _NAME_AND_REST.fullmatch(line):
        name, corners = found[1], (found[2] or "").split()
        if not corners:
            return name, None
    else:  # The name has no extension.
        name, *corners = line.rsplit(maxsplit=4)
    if len(corners) != 4:
        raise InputError(
            f"{place}: expected `name x1 y1 x2 y2`, found {len(corners)} values after the name "
            f"in {line[:80]!r}. To give more, save a CSV whose header names each column."
        )
    return name.strip('"'), Mark(to_box(corners, place), Form.CORNERS_FROM_1)
