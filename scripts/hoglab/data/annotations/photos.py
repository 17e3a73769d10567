"""Pairing photos with their annotations, whatever the format."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from hoglab.data.annotations import placing
from hoglab.data.annotations.classes import ClassChoice, choose_classes
from hoglab.data.annotations.matching import choose_photos, match_names
from hoglab.data.annotations.recognise import read_annotations
from hoglab.data.annotations.records import Box, Mark, Record
from hoglab.data.files import list_images
from hoglab.data.formats.image_files import size_and_orientation
from hoglab.data.inspection import inspect_images
from hoglab.data.photos import LabelledPhotos, Photo
from hoglab.errors import InputError

Unlisted = Literal["skip", "empty"]
"""What a photo without annotations is: unlabelled and so left out, or free of objects."""
LeftOut = list[tuple[str, str]]

_UNLABELLED = "not in the annotations; if it holds no object, set `unlisted: empty`"


def read_labelled_photos(
    images: str | Path,
    boxes: str | Path,
    class_name: str | Sequence[str] | None = None,
    unlisted: Unlisted = "skip",
    may_be_empty: bool = False,
    only: Iterable[str | Path] = (),
) -> LabelledPhotos:
    """Pair the photos in a folder with the annotations in a file or folder.

    `class_name` chooses one class or several; by default all are read. `only` chooses photos, by
    subfolders, by text files that list them, or by `boxes` itself, for those that it names.
    """
    images, boxes, choosers = Path(images), Path(boxes), list(map(Path, only))
    if not (paths := list_images(images)):
        raise InputError(f"{images} holds no images. Check the path.")
    lists = [path for path in choosers if path != boxes]
    paths, left_out = choose_photos(paths, images, lists) if lists else (paths, [])
    names = [class_name] if isinstance(class_name, str | int) else class_name or []
    wanted = [str(name) for name in names]
    annotations = read_annotations(boxes, images, paths, wanted)
    records, choice = annotations.records, choose_classes(annotations, wanted, boxes)
    labelled = LabelledPhotos(
        [], left_out, annotations.format, choice.names, annotations.category_ids
    )
    if may_be_empty and not records:
        return labelled
    if not records:
        raise InputError(f"{boxes} ({labelled.format}) names no photo. Export the labels again.")
    if not (matched := match_names(paths, images, [record.name for record in records])):
        raise InputError(
            f"{boxes} ({labelled.format}) names photos such as '{records[0].name}', and none of "
            f"them is in {images}, which holds files such as '{paths[0].name}'. "
            "Check that `images` and `boxes` belong together."
        )
    all_are_small = placing.all_small(mark for record in records for mark in record.marks)
    paths = [path for path in paths if path in matched or boxes not in choosers]
    for path in paths:
        if path not in matched and unlisted == "skip":
            left_out.append((str(path), _UNLABELLED))
            continue
        record = records[matched[path]] if path in matched else Record(path.name)
        are_fractions = placing.in_fractions(record, all_are_small, str(boxes))
        try:
            labelled.photos.append(_photo(path, record, choice, are_fractions, left_out))
        except placing.WrongSizeError as error:
            left_out.append((str(path), f"{error}; export its labels again"))
        except InputError:
            inspect_images(paths)  # Names all unreadable files, not just the first.
            raise
    if not labelled.photos:
        faults = [entry for entry in left_out if entry[1] != _UNLABELLED]
        raise InputError("No photo can be used. {}: {}.".format(*faults[-1]))
    if not lists:  # Otherwise these are the other splits' photos.
        absent = sorted(set(range(len(records))) - set(matched.values()))
        left_out += [(records[index].name, f"annotated, but not in {images}") for index in absent]
    return labelled


def _photo(
    path: Path, record: Record, choice: ClassChoice, are_fractions: bool, left_out: LeftOut
) -> Photo:
    size, orientation = size_and_orientation(path)
    placed = placing.place_boxes(record, size, orientation, are_fractions)
    kept: dict[tuple[Box, int], Mark] = {}
    for box, mark in zip(placed, record.marks, strict=True):
        if (label := choice.label(mark)) is None:
            continue
        if fault := "repeated" if (box, label) in kept else placing.find_fault(box, size):
            place = "x {:g}, y {:g}, {:g}x{:g}".format(*box)
            left_out.append((str(path), f"the box at {place} is {fault}"))
        else:
            kept[box, label] = mark
    boxes = np.array([box for box, _ in kept], float).reshape(-1, 4)
    photo = Photo(path, size, boxes, id=record.id, labels=np.array([label for _, label in kept]))
    is_crowd = np.array([mark.is_crowd for mark in kept.values()], bool)
    ignored = is_crowd | np.array([mark.is_difficult for mark in kept.values()], bool)
    return replace(photo.ignore(ignored), is_crowd=is_crowd[ignored])
