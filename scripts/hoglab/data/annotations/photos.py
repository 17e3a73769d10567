"""Photos with their boxes, from any annotation format, in the one box convention."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from hoglab.arrays import Boxes
from hoglab.data.annotations.matching import match_records
from hoglab.data.annotations.recognise import read_records
from hoglab.data.annotations.records import Box, Record
from hoglab.data.files import list_images
from hoglab.data.images import size_and_orientation
from hoglab.data.inspection import inspect_images
from hoglab.data.text import name_key
from hoglab.errors import InputError, nearest_hint

Unlisted = Literal["skip", "empty"]
"""What a photo without annotations is: unlabelled and so left out, or free of objects."""


@dataclass(eq=False)
class Photo:
    path: Path
    size: tuple[int, int]
    """Upright width and height."""
    boxes: Boxes
    """They may reach outside the photo."""
    ignored: Boxes
    """Regions that count neither as objects nor as background."""
    id: int | str | None = None
    """COCO's id for the photo, or its MOTChallenge frame number."""


@dataclass
class LabelledPhotos:
    photos: list[Photo] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """A file and a reason, for each photo or box that is not used."""
    format: str = ""
    class_name: str | None = None
    class_id: int = 1
    """COCO's number for the class."""

    @property
    def is_sequence(self) -> bool:
        """Whether the photos are consecutive frames of one clip."""
        return self.format == "MOTChallenge"


def read_labelled_photos(
    images: str | Path,
    boxes: str | Path,
    class_name: str | None = None,
    unlisted: Unlisted = "skip",
    may_be_empty: bool = False,
) -> LabelledPhotos:
    """Pair the photos in a folder with the annotations in a file or folder."""
    images, boxes = Path(images), Path(boxes)
    paths = list_images(images)
    if not paths:
        raise InputError(f"{images} holds no images. Check the path.")
    format_name, records = read_records(boxes, [str(path.relative_to(images)) for path in paths])
    if may_be_empty and not records:
        return LabelledPhotos(format=format_name)
    matched = match_records(paths, images, records)
    if not matched:
        named = f"names photos such as '{records[0].name}'" if records else "names no photo"
        raise InputError(
            f"{boxes} ({format_name}) {named}, and none of them is in {images}, which holds "
            f"files such as '{paths[0].name}'. Check that `images` and `boxes` belong together."
        )
    labelled = LabelledPhotos(format=format_name)
    labelled.class_name = _choose_class(records, class_name, boxes)
    try:
        for path in paths:
            if path in matched:
                _add_photo(labelled, path, records[matched[path]])
            elif unlisted == "empty":
                _add_photo(labelled, path, Record(path.name))
            else:
                reason = "not in the annotations; if it holds no object, set `unlisted: empty`"
                labelled.left_out.append((str(path), reason))
    except InputError:
        inspect_images(paths)  # Names all unreadable files, not just the first.
        raise
    for number in sorted(set(range(len(records))) - set(matched.values())):
        labelled.left_out.append((records[number].name, f"annotated, but not in {images}"))
    if not labelled.photos:
        raise InputError("No photo can be used. {}: {}.".format(*labelled.left_out[0]))
    return labelled


def _choose_class(records: list[Record], wanted: str | None, boxes: Path) -> str | None:
    labels = sorted({mark.label for record in records for mark in record.marks if mark.label})
    distinct = {name_key(label): label for label in labels}
    if not distinct:
        return wanted
    if wanted is None and len(distinct) > 1:
        raise InputError(
            f"{boxes} has several classes: {', '.join(distinct.values())}. Name one with `class`."
        )
    classless = [record.name for record in records if not all(mark.label for mark in record.marks)]
    if classless and len(distinct) > 1:
        raise InputError(f"{boxes}: a box of '{classless[0]}' has no class. Give it one.")
    chosen = labels[0] if wanted is None else distinct.get(name_key(str(wanted)))
    if chosen is None:
        raise InputError(f"{boxes} has no class '{wanted}'. {nearest_hint(wanted, labels)}")
    return chosen


def _add_photo(labelled: LabelledPhotos, path: Path, record: Record) -> None:
    size, orientation = size_and_orientation(path)
    labelled_unturned = record.size != size and record.size == size[::-1] and orientation >= 5
    if record.size not in (None, size) and not labelled_unturned:
        sizes = "labelled at {:g}x{:g}, but is {}x{}".format(*record.size or (), *size)
        labelled.left_out.append((str(path), f"{sizes}; export its labels again"))
        return
    wanted = name_key(labelled.class_name or "")
    is_ignored: dict[Box, bool] = {}
    for mark in record.marks:
        if mark.label and name_key(mark.label) != wanted:
            continue
        if mark.label_id is not None:
            labelled.class_id = mark.label_id
        box = _scaled(mark.box, size) if record.relative else mark.box
        box = _turned(box, orientation, size) if labelled_unturned else box
        if fault := "repeated" if box in is_ignored else _fault(box, size):
            place = "x {:g}, y {:g}, {:g}x{:g}".format(*box)
            labelled.left_out.append((str(path), f"the box at {place} is {fault}"))
        else:
            is_ignored[box] = mark.ignored
    boxes = np.array(list(is_ignored), float).reshape(-1, 4)
    ignored = np.array(list(is_ignored.values()), bool)
    labelled.photos.append(Photo(path, size, boxes[~ignored], boxes[ignored], record.id))


def _fault(box: Box, size: tuple[int, int]) -> str | None:
    x, y, width, height = box
    if width <= 0 or height <= 0:
        return "empty"
    if x >= size[0] or y >= size[1] or x + width <= 0 or y + height <= 0:
        return "outside the photo"
    return None


def _scaled(box: Box, size: tuple[int, int]) -> Box:
    # Rounding undoes the error of fractions that were written with six decimals.
    x, y, width, height = (
        round(share * side, 2) for share, side in zip(box, size * 2, strict=True)
    )
    return x, y, width, height


def _turned(box: Box, orientation: int, upright_size: tuple[int, int]) -> Box:
    """From the pixels as stored to the upright photo, for the orientations that swap the sides."""
    y, x, height, width = box
    if orientation in (6, 7):
        x = upright_size[0] - x - width
    if orientation in (7, 8):
        y = upright_size[1] - y - height
    return x, y, width, height
