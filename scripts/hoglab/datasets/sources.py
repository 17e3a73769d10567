"""Reading a classify study's `train` or `test` source: class folders, boxes or vectors."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.crops import cut_window
from hoglab.data.files import is_junk, list_images
from hoglab.data.inspection import inspect_each
from hoglab.data.samples import limit_size
from hoglab.data.text import name_key
from hoglab.datasets.box_crops import Crop, choose_crops
from hoglab.datasets.photo_sources import check_one_class
from hoglab.datasets.vector_sources import read_vector_source
from hoglab.errors import InputError, nearest_hint

BACKGROUND = "background"
STRETCHES_OF_A_CLIP = 10
_SPLIT_NAMES = {"train", "training", "val", "valid", "validation", "test", "testing"}


@dataclass
class Entry:
    """One sample, before the split."""

    source: str
    class_name: str
    digest: str
    """Of its content, or of the photo that it was cut from."""
    group: str
    place: tuple[int, ...] = (0, 0, 0, 1)
    vectors: dict[str, Array] = field(default_factory=dict)


@dataclass
class SourceReader:
    """Decodes each file once, and appends its pixels to `store`."""

    store: BinaryIO
    max_side: int | None
    left_out: list[tuple[str, str]] = field(default_factory=list)

    def read(
        self, source: dict[str, Any], may_mirror: bool, rng: np.random.Generator
    ) -> list[Entry]:
        if source["vectors"]:
            return self._vectors(source)
        if source["boxes"]:
            return self._crops(source, may_mirror, rng)
        return self._class_folders(source)

    def _class_folders(self, source: dict[str, Any]) -> list[Entry]:
        root = Path(source["images"])
        by_class = defaultdict(list)
        for path in list_images(root):
            parts = path.relative_to(root).parts
            if len(parts) == 1:
                self.left_out.append((str(path), "it is in no class's folder"))
            elif not _is_excluded(path, source):
                by_class[parts[0]].append(path)
        if not by_class:
            raise InputError(f"{root} has no images in folders. Give each class its own folder.")
        if len(by_class) > 1 and all(name.lower() in _SPLIT_NAMES for name in by_class):
            raise InputError(
                f"{root} holds the folders {', '.join(by_class)}, which are splits and not "
                "classes. Give `train` and `test` each their own."
            )
        self.left_out += [
            (str(folder), "this folder holds no usable images, so it is not a class")
            for folder in sorted(root.iterdir())
            if folder.is_dir() and not is_junk(folder.name) and folder.name not in by_class
        ]
        class_of = {
            path: name
            for name in _chosen_classes(list(by_class), source, str(root))
            for path in by_class[name][: source["per_class"]]
        }
        decoded = inspect_each(list(class_of), lambda _, image: limit_size(image, self.max_side))
        return [
            Entry(str(f.path), class_of[f.path], f.digest, f.digest, self._keep(image))
            for f, image in decoded
        ]

    def _crops(
        self, source: dict[str, Any], may_mirror: bool, rng: np.random.Generator
    ) -> list[Entry]:
        labelled = read_labelled_photos(
            source["images"], source["boxes"], source["class_name"], source["unlisted"]
        )
        check_one_class(labelled, source["boxes"])
        self.left_out += [(str(file), reason) for file, reason in labelled.left_out]
        photos = [photo for photo in labelled.photos if not _is_excluded(photo.path, source)]
        size = source["crop"]
        crops: dict[Path, list[Crop]] = {photo.path: [] for photo in photos}
        for crop in choose_crops(photos, size[0] / size[1], source["per_class"], may_mirror, rng):
            crops[photos[crop.photo].path].append(crop)

        def cut(path: Path, image: Image) -> list[Image]:
            steps = [(crop.window, -1 if crop.mirrored else 1) for crop in crops[path]]
            return [cut_window(image, window, size)[:, ::step] for window, step in steps]

        entries = []
        for index, (facts, windows) in enumerate(inspect_each(list(crops), cut)):
            stretch = index * STRETCHES_OF_A_CLIP // len(photos)
            group = f"stretch {stretch}" if labelled.is_sequence else facts.digest
            for crop, window in zip(crops[facts.path], windows, strict=True):
                name = labelled.classes[0] if crop.is_object else BACKGROUND
                place = self._keep(limit_size(window, self.max_side))
                entries.append(Entry(str(facts.path), name, facts.digest, group, place))
        return entries

    def _vectors(self, source: dict[str, Any]) -> list[Entry]:
        class_names, tables, images = read_vector_source(source)
        names = np.asarray(class_names)
        first = next(iter(source["vectors"].values()))
        entries = []
        for name in _chosen_classes(list(dict.fromkeys(names.tolist())), source, "vectors"):
            rows = np.flatnonzero(names == name)[: source["per_class"]]
            matrix, start = (first, 0) if "file" in first else (first[name], rows[0])
            origin = " ".join(filter(None, [matrix["file"], matrix["variable"]]))
            for row in rows:
                vectors = {key: table[row].astype(np.float32) for key, table in tables.items()}
                content = b"".join(vectors[key].tobytes() for key in sorted(vectors))
                digest = hashlib.sha256(content).hexdigest()
                place = f"{origin}, row {row - start + 1}"
                entry = Entry(place, name, digest, digest, vectors=vectors)
                if images is not None:
                    entry.place = self._keep(images[row])
                entries.append(entry)
        return entries

    def _keep(self, image: Image) -> tuple[int, ...]:
        offset = self.store.tell()
        self.store.write(image.tobytes())
        return offset, *image.shape[:2], 1 if image.ndim == 2 else 3


def _is_excluded(path: Path, source: dict[str, Any]) -> bool:
    relative = path.relative_to(source["images"]).as_posix().lower()
    patterns = [pattern.lower() for pattern in source["exclude"]]
    return any(fnmatch(name, p) for p in patterns for name in (relative, path.name.lower()))


def _chosen_classes(found: list[str], source: dict[str, Any], where: str) -> list[str]:
    if not source["classes"]:
        return found
    for name in source["classes"]:
        if name_key(name) not in map(name_key, found):
            raise InputError(f"classes: {where} has no class '{name}'. {nearest_hint(name, found)}")
    wanted = dict.fromkeys(map(name_key, source["classes"]))
    return [name for key in wanted for name in found if name_key(name) == key]
