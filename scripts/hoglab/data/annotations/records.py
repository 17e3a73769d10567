"""What an annotation file says, before it is matched with photos."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hoglab.data.text import to_number

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Mark:
    box: Box
    label: str | None = None
    """None where the format has no classes: the box then counts for any class."""
    ignored: bool = False
    label_id: int | None = None
    """COCO's number for the class."""
    is_crowd: bool = False
    """Whether an ignored box is a region of many objects, rather than one difficult object."""


@dataclass
class Record:
    """All that is said about one photo."""

    name: str
    """The photo's name or path, as the annotations give it."""
    marks: list[Mark] = field(default_factory=list)
    size: tuple[float, float] | None = None
    """The width and height that the labelling tool saw, if it wrote them down."""
    relative: bool = False
    """Whether the boxes are fractions of the photo's width and height."""
    id: int | str | None = None
    """COCO's id for the photo, or its MOTChallenge frame number."""


def to_box(values: Iterable[object], place: str) -> Box:
    first, second, third, fourth = (to_number(value, place) for value in values)
    return first, second, third, fourth


def from_corners(corners: Box, origin: int) -> Box:
    """From x1, y1, x2, y2: with origin 1 they are inclusive, with origin 0 half-open."""
    x1, y1, x2, y2 = corners
    left, top = min(x1, x2) - origin, min(y1, y2) - origin
    if {x1 - x2, y1 - y2} & {0, origin}:  # No extent, in either convention.
        return left, top, 0, 0
    return left, top, max(x1, x2) - left, max(y1, y2) - top


def group_marks(named_marks: Iterable[tuple[str, Mark | None]]) -> list[Record]:
    """Records from one row for each box. A name without a mark is a photo with no objects."""
    records: dict[str, Record] = {}
    for name, mark in named_marks:
        record = records.setdefault(name, Record(name))
        if mark:
            record.marks.append(mark)
    return list(records.values())
