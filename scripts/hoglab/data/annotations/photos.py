"""Photos with their boxes, from any annotation format, in the one box convention."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from hoglab.data.annotations.matching import match_records
from hoglab.data.annotations.recognise import read_records
from hoglab.data.annotations.records import Box, Mark, Record
from hoglab.data.files import list_images
from hoglab.data.image_files import size_and_orientation
from hoglab.data.inspection import inspect_images
from hoglab.data.photos import UNNAMED_CLASS, LabelledPhotos, Photo
from hoglab.data.text import name_key
from hoglab.errors import InputError, nearest_hint

Unlisted = Literal["skip", "empty"]
"""What a photo without annotations is: unlabelled and so left out, or free of objects."""


def read_labelled_photos(
    images: str | Path,
    boxes: str | Path,
    class_name: str | Sequence[str] | None = None,
    unlisted: Unlisted = "skip",
    may_be_empty: bool = False,
) -> LabelledPhotos:
    """Pair the photos in a folder with the annotations in a file or folder.

    `class_name` chooses one class or several. By default all are read.
    """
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
    labelled = LabelledPhotos(format=format_name, classes=_classes_in(records, boxes))
    classes = _choose_classes(labelled.classes, class_name or labelled.classes, boxes)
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
    return labelled.with_classes(classes)


def _classes_in(records: list[Record], boxes: Path) -> list[str]:
    labels = sorted({mark.label for record in records for mark in record.marks if mark.label})
    distinct = {name_key(label): label for label in labels}
    classless = [record.name for record in records if not all(mark.label for mark in record.marks)]
    if classless and len(distinct) > 1:
        raise InputError(f"{boxes}: a box of '{classless[0]}' has no class. Give it one.")
    return list(distinct.values()) or [UNNAMED_CLASS]


def _choose_classes(found: list[str], wanted: str | Sequence[str], boxes: Path) -> list[str]:
    """The wanted classes, as the annotations spell them."""
    names = [wanted] if isinstance(wanted, str) else list(wanted)
    if len(names) == len(found) == 1 and UNNAMED_CLASS in (*names, *found):
        return names
    spellings = {name_key(name): name for name in found}
    for name in names:
        if name_key(name) not in spellings:
            raise InputError(f"{boxes} has no class '{name}'. {nearest_hint(name, found)}")
    return [spellings[name_key(name)] for name in names]


def _add_photo(labelled: LabelledPhotos, path: Path, record: Record) -> None:
    size, orientation = size_and_orientation(path)
    labelled_unturned = record.size != size and record.size == size[::-1] and orientation >= 5
    if record.size not in (None, size) and not labelled_unturned:
        sizes = "labelled at {:g}x{:g}, but is {}x{}".format(*record.size or (), *size)
        labelled.left_out.append((str(path), f"{sizes}; export its labels again"))
        return
    label_of = {name_key(name): label for label, name in enumerate(labelled.classes)}
    marks: dict[tuple[Box, int], Mark] = {}
    for mark in record.marks:
        label = label_of[name_key(mark.label)] if mark.label else 0
        if mark.label_id is not None:
            labelled.category_ids[labelled.classes[label]] = mark.label_id
        box = _scaled(mark.box, size) if record.relative else mark.box
        box = _turned(box, orientation, size) if labelled_unturned else box
        if fault := "repeated" if (box, label) in marks else _fault(box, size):
            place = "x {:g}, y {:g}, {:g}x{:g}".format(*box)
            labelled.left_out.append((str(path), f"the box at {place} is {fault}"))
        else:
            marks[box, label] = mark
    boxes = np.array([box for box, _ in marks], float).reshape(-1, 4)
    photo = Photo(path, size, boxes, id=record.id, labels=np.array([label for _, label in marks]))
    ignored = np.array([mark.ignored for mark in marks.values()], bool)
    photo = photo.ignore(ignored)
    photo.is_crowd = np.array([mark.is_crowd for mark in marks.values()], bool)[ignored]
    labelled.photos.append(photo)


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
