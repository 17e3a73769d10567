"""Telling annotation formats apart, from the path and the first lines."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from hoglab.data.annotations import mot, yolo
from hoglab.data.annotations.box_table import has_box_header, read_box_table
from hoglab.data.annotations.coco import read_coco
from hoglab.data.annotations.corner_list import read_corner_list
from hoglab.data.annotations.pascal_text import is_pascal_text, read_pascal_text
from hoglab.data.annotations.records import Record
from hoglab.data.annotations.voc import read_voc
from hoglab.data.files import CLASS_LISTS, list_files
from hoglab.data.spreadsheet import Spreadsheet
from hoglab.errors import InputError

_NOT_LABELS = ("readme", "license", "licence", "train.", "val.", "valid.", "test.")


def read_records(boxes: Path, photo_names: list[str]) -> tuple[str, list[Record]]:
    """The format's name, and what the file or folder says."""
    if not boxes.exists():
        raise InputError(f"{boxes} does not exist. Check the path.")
    if not boxes.is_dir():
        return _read_file(boxes, photo_names)
    for sequence_file in (boxes / "gt" / "gt.txt", boxes / "gt.txt"):
        if sequence_file.is_file():
            return _read_file(sequence_file, photo_names)
    return _read_folder(boxes, photo_names)


def _read_file(path: Path, photo_names: list[str]) -> tuple[str, list[Record]]:
    suffix = path.suffix.lower()
    if suffix == ".json":
        return "COCO", read_coco(path)
    if suffix == ".xml":
        return "Pascal VOC", [read_voc(path, path.stem)]
    if is_pascal_text(path):
        return "PASCAL 1.0", [read_pascal_text(path, path.stem)]
    sheet = Spreadsheet(path)
    if not any(sheet.rows()):
        raise InputError(f"{path} is empty. Export the labels again.")
    if not has_box_header(sheet) and mot.is_mot(sheet):
        return "MOTChallenge", mot.read_mot(sheet, photo_names)
    if suffix in (".csv", ".tsv") or has_box_header(sheet):
        return "CSV", read_box_table(sheet)
    return "corner list", read_corner_list(path)


def _read_folder(folder: Path, photo_names: list[str]) -> tuple[str, list[Record]]:
    stems = {Path(name).stem for name in photo_names}
    xml_files = list_files(folder, [".xml"])
    text_files = [
        path
        for path in list_files(folder, [".txt"])
        if path.name not in CLASS_LISTS
        and (path.stem in stems or not path.name.lower().startswith(_NOT_LABELS))
    ]
    if xml_files:
        return "Pascal VOC", _read_each(xml_files, folder, read_voc)
    if any(map(is_pascal_text, text_files[:1])):
        return "PASCAL 1.0", _read_each(text_files, folder, read_pascal_text)
    if text_files:
        read = partial(yolo.read_yolo, class_names=yolo.find_class_names(folder))
        return "YOLO", _read_each(text_files, folder, read)
    raise InputError(
        f"{folder} holds no .xml or .txt file for each photo. "
        "For COCO JSON or CSV, give `boxes` the file itself."
    )


def _read_each(
    paths: list[Path], folder: Path, read: Callable[[Path, str], Record]
) -> list[Record]:
    records, faults = [], []
    for path in paths:
        try:
            records.append(read(path, str(path.relative_to(folder).with_suffix(""))))
        except InputError as error:
            faults.append(str(error))
    if faults:
        heading = f"{len(faults)} of {len(paths)} annotation files cannot be read:"
        raise InputError("\n  ".join([heading, *faults]))
    return records
