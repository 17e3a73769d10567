"""One split's folder: where its photos are, and what labels them."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hoglab.data.annotations.box_table import has_box_header
from hoglab.data.conventions import (
    IMAGE_FOLDERS,
    LABEL_FOLDERS,
    LABEL_HEADINGS,
    split_role,
    subfolder,
    subfolders,
)
from hoglab.data.files import IMAGE_SUFFIXES, is_junk, natural_key
from hoglab.data.formats.spreadsheet import LINES_TO_JUDGE_BY, Spreadsheet, column_key
from hoglab.datasets.layouts.layout import Source
from hoglab.errors import InputError

_TABLES = (".csv", ".tsv")
_START_BYTES = 2**16
_SAMPLE = 5
"""How many folders or files are looked at, to judge all."""
_MARKS_OF_ONE_PHOTO = {
    "Pascal VOC": (".xml", re.compile(rb"<annotation[\s>]")),
    "LabelMe or Create ML": (".json", re.compile(rb'"(shapes|coordinates)"')),
    "PASCAL 1.0": (".txt", re.compile(rb"PASCAL Annotation|Image filename")),
    "YOLO": (".txt", re.compile(rb"\A\W*(\d[-+.,\de]*(\s+[-+.,\de]+){4}|\Z)")),
}
_MARKS_OF_A_SET = {
    ".xml": re.compile(rb"<annotations[\s>]"),
    ".json": re.compile(rb'"(images|annotations)"\s*:\s*\[|"supercategory"'),
}
_NO_ANNOTATIONS = re.compile(rb'"annotations"\s*:\s*\[\s*\]')
_NOT_BOXES = ("captions", "person_keypoints", "image_info", "stuff", "panoptic", "sample_sub")


def labelled_source(folder: Path) -> Source | None:
    """Photos with boxes or with a table of classes, all within this folder."""
    images = subfolder(folder, IMAGE_FOLDERS) or folder
    if not has_photos(images):
        return None
    if (folder / "gt" / "gt.txt").is_file():
        return Source(images, folder / "gt" / "gt.txt")
    for labels in label_folders(folder):
        if source := with_label_files(images, labels):
            return source
    if source := _with_labels_beside(images):
        return source
    places = dict.fromkeys([*label_folders(folder), folder, images])
    files = [file for place in places for file in set_files(place)]
    has_classes = len(class_names(images)) > 1
    try:
        sources = [source for file in files if (source := with_file(images, file))]
    except InputError:
        if not has_classes:
            raise
        return None  # A table of notes that cannot be read does folders of classes no harm.
    if with_boxes := [source for source in sources if source.boxes]:
        return _only_one(with_boxes, folder)
    return _only_one(sources, folder) if sources and not has_classes else None


def class_folders(folder: Path, fewest: int) -> Source | None:
    images = subfolder(folder, IMAGE_FOLDERS)
    names = class_names(folder)
    if images and len(class_names(images)) > 1:
        return class_folders(images, fewest)
    if len(names) < fewest or (images and subfolder(folder, ("masks", *LABEL_FOLDERS))):
        return None
    splits = [name for name in names if split_role(name)]
    is_vehicle = [name.lower() for name in splits] == ["train"] and len(names) > 2
    if splits and not is_vehicle:
        raise InputError(
            f"{folder / splits[0]} is named like a split, but {folder} has no labelled training "
            "set. If these folders are all classes, give `train: {images: ...}` for `dataset`."
        )
    return Source(folder)


def class_names(folder: Path) -> list[str]:
    return [path.name for path in subfolders(folder) if has_photos(path)]


def label_folders(folder: Path) -> list[Path]:
    return [path for path in subfolders(folder) if path.name.lower() in LABEL_FOLDERS]


def with_label_files(images: Path, labels: Path) -> Source | None:
    """If `labels`, at any depth, has a file for each photo."""
    folders = islice(_filled_folders(labels), _SAMPLE)
    kinds = filter(None, (_kind_of_label_files(folder, names) for folder, names in folders))
    return _source(images, labels, kind) if (kind := next(kinds, None)) else None


def set_files(folder: Path) -> list[Path]:
    """Files that may label many photos at once."""
    names = [
        name
        for name in _file_names(folder)
        if _split(name)[1] in (*_MARKS_OF_A_SET, *_TABLES) and not name.startswith(_NOT_BOXES)
    ]
    return [folder / name for name in sorted(names, key=natural_key)]


def with_file(images: Path, file: Path) -> Source | None:
    """If the file holds boxes, or is a table of classes."""
    if mark := _MARKS_OF_A_SET.get(file.suffix.lower()):
        has_boxes = mark.search(_start(file)) and not _is_empty_coco(file)
        return Source(images, file) if has_boxes else None
    if file.name == "_annotations.csv":  # Roboflow's, which has no row for a background photo.
        return Source(images, file, unlisted="empty")
    if file.name == "_classes.csv":
        raise InputError(
            f"{file} is Roboflow's export for several labels an image. Export 'Folder Structure'."
        )
    sheet = Spreadsheet(file)
    if has_box_header(sheet):
        return Source(images, file)
    keys = {column_key(cell) for _, row in islice(sheet.rows(), LINES_TO_JUDGE_BY) for cell in row}
    return Source(images, labels=file) if keys.intersection(LABEL_HEADINGS) else None


def has_photos(folder: Path, deep: bool = True) -> bool:
    folders = _filled_folders(folder) if deep else [(folder, _file_names(folder))]
    return any(_split(name)[1] in IMAGE_SUFFIXES for _, names in folders for name in names)


def _is_empty_coco(file: Path) -> bool:
    """As a competition's test set is. Only the list of photos is long, so the ends tell."""
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _START_BYTES))
        start, end = _start(file), stream.read()
    return not start.lstrip().startswith(b"[") and bool(_NO_ANNOTATIONS.search(start + end))


def _with_labels_beside(images: Path) -> Source | None:
    """If the photos have their label files beside them: here, or in most of several subfolders."""
    is_flat = has_photos(images, deep=False)
    folders = [images] if is_flat else [*islice(filter(has_photos, subfolders(images)), _SAMPLE)]
    kinds = [kind for at in folders if (kind := _kind_of_label_files(at, _file_names(at)))]
    is_labelled = kinds if is_flat else len(kinds) > max(1, len(folders) / 2)
    return _source(images, images, kinds[0]) if is_labelled else None


def _source(images: Path, labels: Path, kind: str) -> Source:
    """In YOLO's format, a photo without a label file is background."""
    return Source(images, labels, unlisted="empty" if kind == "YOLO" else "skip")


def _kind_of_label_files(folder: Path, names: list[str]) -> str | None:
    """Among photos, only files that are named after one count."""
    photos = {stem for stem, suffix in map(_split, names) if suffix in IMAGE_SUFFIXES}
    for kind, (suffix, mark) in _MARKS_OF_ONE_PHOTO.items():
        files = (
            folder / name
            for name in names
            if _split(name)[1] == suffix and (not photos or _split(name)[0] in photos)
        )
        if any(mark.search(_start(file)) for file in islice(files, _SAMPLE)):
            return kind
    return None


def _only_one(sources: list[Source], folder: Path) -> Source:
    if len(sources) > 1:
        names = ", ".join(str((one.boxes or one.labels or folder).name) for one in sources)
        raise InputError(
            f"{folder} has several files of labels: {names}. Remove all but one, or give `train` "
            "in place of `dataset`."
        )
    return sources[0]


def _filled_folders(folder: Path, depth: int = 4) -> Iterator[tuple[Path, list[str]]]:
    """The folders that hold files, from the top down, each with its files' names."""
    if names := _file_names(folder):
        yield folder, names
    for path in subfolders(folder) if depth else ():
        yield from _filled_folders(path, depth - 1)


def _file_names(folder: Path) -> list[str]:
    with os.scandir(folder) as scan:
        return sorted(entry.name for entry in scan if entry.is_file() and not is_junk(entry.name))


def _split(name: str) -> tuple[str, str]:
    """The stem and the suffix, in lower case. Far quicker than a Path."""
    stem, dot, suffix = name.lower().rpartition(".")
    return stem, dot + suffix


def _start(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_START_BYTES)
