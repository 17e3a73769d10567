"""What an annotation file says, before it is matched with photos and checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from hoglab.data.text import to_number
from hoglab.errors import InputError

Box = tuple[float, float, float, float]
NO_EXTENT: Box = (0, 0, 0, 0)


class Form(Enum):
    """What the four numbers of a box mean."""

    CORNER_AND_SIZE = auto()
    CORNER_FROM_1_AND_SIZE = auto()
    CENTRE_AND_SIZE = auto()
    CORNERS = auto()
    """x1, y1, x2, y2: 0-based and half-open."""
    CORNERS_FROM_1 = auto()
    """x1, y1, x2, y2: 1-based and inclusive."""


@dataclass(frozen=True)
class Mark:
    """One box, as the file gives it."""

    values: Box
    """In pixels, or in fractions of the photo's size."""
    form: Form
    label: str | None = None
    """None where the file names no class."""
    is_difficult: bool = False
    is_crowd: bool = False
    rotation: float = 0
    """In degrees, about the box's centre."""


@dataclass
class Record:
    """All that is said about one photo."""

    name: str
    """The photo's name or path, as the annotations give it."""
    marks: list[Mark] = field(default_factory=list)
    size: tuple[float, float] | None = None
    """The width and height that the labelling tool saw, if it wrote them down."""
    id: int | str | None = None
    """COCO's id for the photo, or its MOTChallenge frame number."""


@dataclass
class Annotations:
    format: str
    records: list[Record]
    classes: list[str] = field(default_factory=list)
    """In the order of the file's own list of them, if it has one."""
    category_ids: dict[str, int] = field(default_factory=dict)


def to_box(values: Iterable[object], place: str) -> Box:
    numbers = [to_number(value, place) for value in values]
    if len(numbers) != 4:
        raise InputError(f"{place}: a box has 4 numbers, not {len(numbers)}. Export plain boxes.")
    first, second, third, fourth = numbers
    return first, second, third, fourth


def to_size(width: object, height: object, place: str) -> tuple[float, float] | None:
    """None where a tool left the size empty or 0."""
    size = to_number(width or 0, place), to_number(height or 0, place)
    return size if min(size) > 0 else None


def is_true(flag: object) -> bool:
    return str(flag).strip().lower() in ("1", "1.0", "true")


def is_zero(value: object) -> bool:
    return str(value).strip() in ("0", "0.0")


def corners_around(coordinates: Sequence[object], place: str) -> Box:
    """Of the smallest upright box round an outline x1, y1, x2, y2, ..."""
    numbers = [to_number(value, place) for value in coordinates]
    if len(numbers) % 2:
        raise InputError(f"{place}: an outline has an x without a y. Export the labels again.")
    xs, ys = numbers[::2], numbers[1::2]
    return (min(xs), min(ys), max(xs), max(ys)) if numbers else NO_EXTENT


def group_marks(named_marks: Iterable[tuple[str, Mark | None]]) -> list[Record]:
    """Records from one row for each box. A name without a mark is a photo with no objects."""
    records: dict[str, Record] = {}
    for name, mark in named_marks:
        record = records.setdefault(name, Record(name))
        if mark:
            record.marks.append(mark)
    return list(records.values())
