"""A data set's own splits: folders, annotation files or lists of photos named after them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hoglab.data.conventions import IMAGE_FOLDERS, Role, split_role, subfolder, subfolders
from hoglab.data.text import name_key
from hoglab.datasets.layouts.folders import (
    class_folders,
    class_names,
    has_photos,
    label_folders,
    labelled_source,
    set_files,
    with_file,
    with_label_files,
)
from hoglab.datasets.layouts.layout import Layout, Source, from_splits, unlabelled

_LABEL_WORDS = re.compile(r"instances|annotations?|annots|labels?|b?boxes|coco|_det\b", re.I)


def layout_of_split_folders(root: Path) -> Layout | None:
    """Photos in `train/`, in `images/train/`, or all in `images/` with a file for each split."""
    images = subfolder(root, IMAGE_FOLDERS)
    folders = _split_folders(root) or (_split_folders(images) if images else [])
    labels = _labels_by_split(root, images)
    if not folders:
        return _layout_of_split_files(root, images or root, labels)
    sources = {folder: _source_of(folder, root, labels) for folder in folders}
    trains = (source for folder, source in sources.items() if split_role(folder.name) == "train")
    if not (train := next(filter(None, trains), None)):
        return None
    splits, notes = [], []
    for folder, source in sources.items():
        if source and _is_labelled_like(source, train) and (role := split_role(folder.name)):
            splits.append((role, source))
        else:
            notes.append(unlabelled(folder))
    return from_splits("a folder for each split", splits, root, notes)


def layout_of_lists(root: Path, source: Source) -> Layout:
    """One pool of photos, split by VOC's ImageSets or Darknet's train.txt if it has them."""
    image_sets = subfolder(root, ("imagesets",))
    folder = (subfolder(image_sets, ("main",)) or image_sets) if image_sets else root
    files = sorted(folder.glob("[!.]*.txt")) if source.boxes else []
    lists = {file.stem: [file] for file in files if split_role(file.stem)}
    if image_sets and not lists:  # VOC's lists for one class, such as dog_train.txt.
        lists = defaultdict(list)
        for file in files:
            lists[file.stem.rpartition("_")[2]].append(file)
    splits = [
        (role, replace(source, name=name, only=tuple(only)))
        for name, only in lists.items()
        if (role := split_role(name)) and any(file.read_bytes().strip() for file in only)
    ]
    if not any(role == "train" for role, _ in splits):
        return Layout("photos with their labels", source)
    return from_splits("a list of photos for each split", splits, folder)


def _is_labelled_like(source: Source, train: Source) -> bool:
    """Unlabelled photos often lie in one subfolder, such as `test/unknown`, which is no class."""
    if source.boxes or source.labels or train.boxes or train.labels:
        return source.task == train.task
    own, known = (set(map(name_key, class_names(one.images))) for one in (source, train))
    return len(own) > 1 or own <= known


def _split_folders(folder: Path) -> list[Path]:
    return [path for path in subfolders(folder) if split_role(path.name) and has_photos(path)]


def _labels_by_split(root: Path, images: Path | None) -> dict[Path, str]:
    """The split that each of `labels/train/`, `instances_val2017.json` and the like is for."""
    found = {}
    for folder in (*label_folders(root), root, *filter(None, [images])):
        folders = [path for path in subfolders(folder) if not has_photos(path)]
        for path in (*folders, *set_files(folder)):
            name = _LABEL_WORDS.sub("", path.stem).strip("_-. ")
            if split_role(name):
                found[path] = name
    return found


def _source_of(folder: Path, root: Path, labels: dict[Path, str]) -> Source | None:
    """Boxes come first, then folders of classes, and then a table of classes."""
    name, inside = folder.name, subfolders(folder)
    is_wrapper = len(inside) == 1 and inside[0].name.lower() not in IMAGE_FOLDERS
    if is_wrapper and (split_role(inside[0].name) or labelled_source(inside[0])):
        folder = inside[0]  # As unzipping leaves: train/train.
    with_table = None
    for source in filter(None, _possible_sources(folder, name, root, labels)):
        if source.boxes:
            return replace(source, name=name)
        with_table = with_table or source
    found = class_folders(folder, fewest=2 if split_role(name) == "train" else 1) or with_table
    return replace(found, name=name) if found else None


def _possible_sources(
    folder: Path, name: str, root: Path, labels: dict[Path, str]
) -> Iterator[Source | None]:
    """A split's labels are within its folder, or named after it, or shared by all splits."""
    yield labelled_source(folder)
    images = subfolder(folder, IMAGE_FOLDERS) or folder
    same_name = [path for path, split in labels.items() if split.lower() == name.lower()]
    same_role = [path for path, split in labels.items() if split_role(split) == split_role(name)]
    yield from (_with_labels(images, path) for path in same_name or same_role)
    if labels:
        return
    files = (file for place in (root, *label_folders(root)) for file in set_files(place))
    for shared in chain(label_folders(root), files):
        if (source := _with_labels(images, shared)) and source.boxes:
            yield replace(source, only=(images,))


def _layout_of_split_files(root: Path, images: Path, labels: dict[Path, str]) -> Layout | None:
    splits: list[tuple[Role, Source]] = []
    for path, name in labels.items():
        if (role := split_role(name)) and (source := _with_labels(images, path)):
            only = (path,) if source.boxes else ()
            splits.append((role, replace(source, name=name, only=only, unlisted="skip")))
    if not any(role == "train" for role, _ in splits) or not has_photos(images):
        return None
    return from_splits("a file of labels for each split", splits, root)


def _with_labels(images: Path, labels: Path) -> Source | None:
    return with_label_files(images, labels) if labels.is_dir() else with_file(images, labels)
