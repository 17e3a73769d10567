"""A YOLO data.yaml, whose paths were often written on another computer."""

import os
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from hoglab.data.conventions import Role, label_folder, read_data_yaml, split_role, subfolders
from hoglab.data.text import read_text
from hoglab.datasets.layouts.folders import has_photos
from hoglab.datasets.layouts.layout import Layout, Source, from_splits, unlabelled
from hoglab.errors import InputError


def layout_of_data_yaml(data_yaml: Path) -> Layout | None:
    """None if the file only names the classes."""
    settings = read_data_yaml(data_yaml)
    if not _entries(settings.get("train")):
        return None
    splits: list[tuple[Role, Source]] = []
    notes = []
    for key in sorted(settings, key=lambda key: (key != "train", key == "test")):
        if not (role := split_role(key)) or not (written := _entries(settings[key])):
            continue
        base = "".join(_entries(settings.get("path")))
        paths = [_locate(entry, data_yaml.parent, base) for entry in written]
        if None in paths:
            fault = f"{data_yaml}: `{key}` names {written[paths.index(None)]}, which is not there."
            if role == "train" or any(paths):
                raise InputError(f"{fault} Write the path as it is from {data_yaml.parent}.")
            notes.append(fault)  # Roboflow lists all three splits, even those without photos.
            continue
        source = _source(list(filter(None, paths)), data_yaml, key)
        if same := [one.name for _, one in splits if one == replace(source, name=one.name)]:
            notes.append(f"{data_yaml}: `{key}` repeats {same[0]}, so it is not used.")
        elif role != "train" and not _has_labels(source):
            notes.append(unlabelled(source.images))
        else:
            splits.append((role, source))
    return from_splits("YOLO data.yaml", splits, data_yaml, notes)


def _entries(value: Any) -> list[str]:
    """One path or a list of them. A key may be left empty."""
    values = value if isinstance(value, list) else [value]
    texts = [text.strip().replace("\\", "/") for text in values if isinstance(text, str)]
    return [text for text in texts if text not in ("", "~", "null", "None")]


def _source(paths: list[Path], data_yaml: Path, key: str) -> Source:
    """From folders of photos and text files that list photos."""
    listed = [folder for path in paths if path.is_file() for folder in _listed(path, data_yaml)]
    images = _common_folder([*filter(Path.is_dir, paths), *listed])
    words = (paths[0].stem, *paths[0].parts[:-4:-1])
    name = next((word for word in words if split_role(word) == split_role(key)), key)
    only = () if paths == [images] else tuple(paths)
    return Source(images, data_yaml, only=only, unlisted="empty", name=name)


def _listed(file: Path, data_yaml: Path) -> list[Path]:
    """The folders of the photos that a text file lists."""
    lines = _entries(read_text(file).splitlines())
    folders = []
    for written in dict.fromkeys(line.rpartition("/")[0] for line in lines):
        if not (folder := _locate(written, file.parent) or _locate(written, data_yaml.parent)):
            raise InputError(
                f"{file} lists photos in {written}, which is not there. "
                f"Write their paths as they are from {file.parent}."
            )
        folders.append(folder)
    return folders or [file.parent]


def _common_folder(folders: list[Path]) -> Path:
    if len({folder.is_absolute() for folder in folders}) > 1:
        folders = [folder.absolute() for folder in folders]
    return Path(os.path.commonpath(folders))


def _locate(written: str, folder: Path, base: str = "") -> Path | None:
    """As written; or else the longest end of the path that exists in the data set's folder."""
    whole = PurePosixPath(base, written)
    ends = _ends([part for part in whole.parts if part not in ("/", "..")], folder)
    # Roboflow writes `../train/images` for a folder beside the file.
    first = ends[:1] if written.startswith("../") and not base else []
    candidates = [*first, folder / whole, *ends]
    found = next((path for path in candidates if path.is_file() or _is_filled(path)), None)
    return Path(os.path.normpath(found)) if found else None


def _ends(parts: list[str], folder: Path) -> list[Path]:
    """They keep the split's name, lest `valid/images` become another split's `images`."""
    ends = [folder.joinpath(*parts[start:]) for start in range(len(parts))]
    for at in reversed(range(len(parts))[-2:]):
        if role := split_role(parts[at]):
            renamed = [path for path in subfolders(folder) if split_role(path.name) == role]
            return ends[: at + 1] + [path.joinpath(*parts[at + 1 :]) for path in renamed]
    return ends


def _is_filled(folder: Path) -> bool:
    return folder.is_dir() and has_photos(folder)


def _has_labels(source: Source) -> bool:
    folders = [path for path in source.only if path.is_dir()] or [source.images]
    return any(any(label_folder(folder).rglob("*.txt")) for folder in folders)
