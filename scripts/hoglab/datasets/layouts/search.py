"""Finding which layout a path has. Only folders' listings and the starts of files are read."""

from pathlib import Path

from hoglab.data.conventions import YAML_SUFFIXES, find_data_yaml, subfolders
from hoglab.datasets.layouts.folders import class_folders, has_photos, labelled_source
from hoglab.datasets.layouts.layout import Layout
from hoglab.datasets.layouts.splits import layout_of_lists, layout_of_split_folders
from hoglab.datasets.layouts.yolo import layout_of_data_yaml
from hoglab.errors import InputError

_MAX_WRAPPERS = 3


def find_layout(path: str | Path) -> Layout:
    """`path` is a data set's folder, or a YOLO data.yaml."""
    path = Path(path)
    if path.is_dir():
        layout = _search(path, _MAX_WRAPPERS)
    elif not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    elif path.suffix.lower() in YAML_SUFFIXES:
        layout = layout_of_data_yaml(path) or _search(path.parent, _MAX_WRAPPERS)
    else:
        is_archive = path.suffix.lower() in (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
        remedy = "Unpack it, and give the folder" if is_archive else "Give the data set's folder"
        raise InputError(f"{path} is neither a folder nor a YOLO data.yaml. {remedy}.")
    if not layout:
        raise InputError(
            f"{path} has no photos with labels in a known layout: a YOLO data.yaml, COCO JSON, "
            "Pascal VOC, a table, a label file for each photo, or a folder for each class. "
            "Give `train` its `images` and their `boxes` or `labels` in place of `dataset`."
        )
    return layout


def _search(folder: Path, wrappers: int) -> Layout | None:
    if layout := _own_layout(folder):
        return layout
    inside = list(filter(has_photos, subfolders(folder)))
    if wrappers and len(inside) == 1:
        return _search(inside[0], wrappers - 1)
    # A repository may keep its data in one folder among others. Such folders are not classes.
    nested = {path: layout for path in inside if (layout := _own_layout(path))}
    if len(nested) > 1:
        names = ", ".join(path.name for path in nested)
        raise InputError(f"{folder} holds several data sets: {names}. Give one of them.")
    if nested:
        return nested.popitem()[1]
    source = class_folders(folder, fewest=2)
    return Layout("a folder for each class", source) if source else None


def _own_layout(folder: Path) -> Layout | None:
    data_yaml = find_data_yaml(folder)
    if layout := (data_yaml and layout_of_data_yaml(data_yaml)) or layout_of_split_folders(folder):
        return layout
    source = labelled_source(folder)
    return layout_of_lists(folder, source) if source else None
