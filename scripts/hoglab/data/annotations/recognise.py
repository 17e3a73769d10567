"""Telling annotation formats apart, from the path and the content."""

from collections.abc import Sequence
from pathlib import Path

from hoglab.data.annotations import mot
from hoglab.data.annotations.box_table import has_box_header, read_box_table
from hoglab.data.annotations.corner_list import read_corner_list
from hoglab.data.annotations.documents import read_json, read_xml
from hoglab.data.annotations.label_files import (
    files_for_each_photo,
    files_of_a_yolo_set,
    read_label_files,
)
from hoglab.data.annotations.pascal_text import is_pascal_text
from hoglab.data.annotations.records import Annotations
from hoglab.data.annotations.yolo import is_yolo
from hoglab.data.conventions import YAML_SUFFIXES, entries, find_class_list
from hoglab.data.formats.spreadsheet import Spreadsheet
from hoglab.errors import InputError

_WHOLE_SET_SUFFIXES = (".json", ".xml", ".csv", ".tsv")
_NOT_TEXT = dict.fromkeys([".xlsx", ".xls", ".ods", ".parquet"], "Save the table as CSV UTF-8.")
_NOT_TEXT |= dict.fromkeys([".zip", ".gz", ".tar", ".7z", ".rar"], "Unpack it first.")
_NOT_TEXT |= dict.fromkeys([".mat", ".tfrecord", ".pkl"], "Export the labels as COCO or CSV.")


def read_annotations(
    boxes: Path, images: Path, photos: Sequence[Path], wanted: Sequence[str]
) -> Annotations:
    """What a file or folder says. `wanted` can show which column of a table holds the classes."""
    if not boxes.exists():
        raise InputError(f"{boxes} does not exist. Check the path.")
    if boxes.suffix.lower() in YAML_SUFFIXES:
        return read_label_files(files_of_a_yolo_set(boxes, images, photos), boxes)
    if not boxes.is_dir():
        return _read_file(boxes, images, wanted)
    for sequence_file in (boxes / "gt" / "gt.txt", boxes / "gt.txt"):
        if sequence_file.is_file():
            return _read_file(sequence_file, images, wanted)
    if files := files_for_each_photo(boxes, images, photos):
        return read_label_files(files, find_class_list(boxes))
    found = [path for path in entries(boxes) if path.suffix.lower() in _WHOLE_SET_SUFFIXES]
    if len(found) == 1:
        return _read_file(found[0], images, wanted)
    held = ", ".join(path.name for path in found[:3])
    raise InputError(
        f"{boxes} holds no .xml, .json or .txt file named after a photo in {images}, such as "
        f"'{photos[0].name}'. "
        + (f"If one of {held} labels them all, give `boxes` that." if held else "Check the path.")
    )


def _read_file(path: Path, images: Path, wanted: Sequence[str]) -> Annotations:
    suffix = path.suffix.lower()
    if suffix in _NOT_TEXT:
        raise InputError(f"{path}: boxes are not read from {suffix} files. {_NOT_TEXT[suffix]}")
    if suffix in (".json", ".xml"):
        return (read_json if suffix == ".json" else read_xml)(path, path.stem)
    if is_pascal_text(path):
        return read_label_files({path.stem: [path]}, class_list=None)
    sheet = Spreadsheet(path)
    if not any(sheet.rows()):
        raise InputError(f"{path} is empty. Export the labels again.")
    if suffix == ".txt" and is_yolo(path):
        return read_label_files({path.stem: [path]}, find_class_list(path.parent))
    if mot.is_mot(sheet):
        return mot.read_mot(sheet, images)
    if suffix in (".csv", ".tsv") or has_box_header(sheet):
        return read_box_table(sheet, wanted)
    return read_corner_list(path)
