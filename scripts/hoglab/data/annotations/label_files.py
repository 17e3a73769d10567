"""Folders with a label file for each photo. One folder may mix formats, as labelImg lets it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from hoglab.data.annotations.documents import read_json, read_xml
from hoglab.data.annotations.matching import match_names
from hoglab.data.annotations.pascal_text import is_pascal_text, read_pascal_text
from hoglab.data.annotations.records import Annotations
from hoglab.data.annotations.yolo import YoloReader
from hoglab.data.conventions import (
    CLASS_LISTS,
    YAML_SUFFIXES,
    entries,
    find_class_list,
    label_folder,
    split_role,
)
from hoglab.data.files import list_files
from hoglab.errors import InputError

LabelFiles = dict[str, list[Path]]
"""By the name of the photo that they are about."""

_SUFFIXES = (".xml", ".json", ".txt")
"""Where a photo has several files, the first of these is read."""
_NOT_LABELS = ("readme", "license", "licence", "source.", "notes.", "requirements.")


def files_for_each_photo(folder: Path, images: Path, photos: Sequence[Path]) -> LabelFiles:
    """Of each type that has a file named after a photo, since other files may be anything."""
    files: LabelFiles = defaultdict(list)
    found = list_files(folder, _SUFFIXES)
    for suffix in _SUFFIXES:
        paths = [path for path in found if path.suffix.lower() == suffix]
        names = [str(path.relative_to(folder).with_suffix("")) for path in paths]
        matched = set(match_names(photos, images, names).values())
        # The files of absent photos are read, to be listed; but only in the main format.
        is_main = bool(matched) and not files
        for index, (name, path) in enumerate(zip(names, paths, strict=True)):
            if index in matched or (is_main and _may_be_labels(path, folder)):
                files[name].append(path)
    return files


def files_of_a_yolo_set(data_yaml: Path, images: Path, photos: Sequence[Path]) -> LabelFiles:
    """From the `labels` folder that belongs to each folder of photos."""
    files: LabelFiles = {}
    stems = {photo.stem for photo in photos}
    for folder in dict.fromkeys(photo.parent for photo in photos):
        labels = label_folder(folder)
        for path in entries(labels):
            is_wanted = path.stem in stems or _may_be_labels(path, labels)
            if path.suffix.lower() == ".txt" and is_wanted:
                files[str(folder.relative_to(images) / path.stem)] = [path]
    if not files:
        raise InputError(
            f"{data_yaml} describes YOLO labels, but the photos in {images} have no .txt files, "
            "either in a `labels` folder beside `images` or beside them. Add the labels."
        )
    return files


def read_label_files(files: LabelFiles, class_list: Path | None) -> Annotations:
    """`class_list` names YOLO's classes, but for subfolders that have a list of their own."""
    readers: dict[Path | None, YoloReader] = {}

    @cache
    def yolo_reader(folder: Path) -> YoloReader:
        is_given = class_list and class_list.suffix.lower() in YAML_SUFFIXES
        nearest = class_list if is_given else find_class_list(folder) or class_list
        return readers.setdefault(nearest, YoloReader(nearest))

    def read(path: Path, name: str) -> Annotations:
        if path.suffix.lower() != ".txt":
            return (read_xml if path.suffix.lower() == ".xml" else read_json)(path, name)
        if is_pascal_text(path):
            return read_pascal_text(path, name)
        return yolo_reader(path.parent).read(path, name)

    parts, faults = [], []
    for name, (path, *others) in files.items():
        try:
            parts.append(read(path, name))
        except InputError as error:
            faults.append(str(error))
            continue
        for other in others:
            with suppress(InputError):  # It is a caption, or something else of the photo's name.
                if _count(read(other, name)) != _count(parts[-1]):
                    faults.append(f"{path} and {other.name} give different boxes. Remove one.")
    if faults:
        heading = f"{len(faults)} of {len(files)} annotation files cannot be read:"
        raise InputError("\n  ".join([heading, *faults]))
    for reader in readers.values():
        reader.check_outlines()
    formats = list(dict.fromkeys(part.format for part in parts if _count(part)))
    if "YOLO" in formats and len(formats) > 1 and None in readers:
        raise InputError(
            f"{path.parent} mixes {' and '.join(formats)} files, and has no classes.txt to say "
            "which name each YOLO class number stands for. Add one."
        )
    classes = dict.fromkeys(name for part in parts for name in part.classes)
    records = [record for part in parts for record in part.records]
    return Annotations(" and ".join(formats) or parts[0].format, records, list(classes))


def _count(annotations: Annotations) -> int:
    return sum(len(record.marks) for record in annotations.records)


def _may_be_labels(path: Path, folder: Path) -> bool:
    """Not a list of classes or of photos, nor a note."""
    name, folders = path.name.lower(), path.relative_to(folder).parent.parts
    is_list = name in CLASS_LISTS or split_role(path.stem) or "ImageSets" in folders
    return not is_list and not name.startswith(_NOT_LABELS)
