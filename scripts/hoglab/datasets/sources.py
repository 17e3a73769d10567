"""Reading one set of a classify study: labelled images, crops of boxes, or vectors."""

import hashlib
import os
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.annotations.matching import choose_photos
from hoglab.data.conventions import split_role
from hoglab.data.crops import cut_window
from hoglab.data.files import is_junk, list_images
from hoglab.data.images import resize
from hoglab.data.samples import limit_size
from hoglab.data.text import name_key
from hoglab.datasets.audit import Audit
from hoglab.datasets.box_crops import Crop, choose_crops
from hoglab.datasets.items import Item, name_below
from hoglab.datasets.label_tables import match_files, plain_value, read_groups, read_labels
from hoglab.datasets.samples import IN_ITS_FILE, SHRUNK
from hoglab.datasets.shrunk_photos import ShrunkPhotos
from hoglab.datasets.vector_sources import read_named_vectors, read_row_groups, read_vector_source
from hoglab.errors import InputError, nearest_hint

BACKGROUND = "background"
SMALL_AREA = 64 * 64
"""Opening a file of fewer pixels costs more than describing it."""
MUCH_SHRUNK = 8
"""So does decoding a photo with this many times the pixels that are described."""


@dataclass
class Entry:
    """One sample, before the split. Crops of one photo share their item."""

    item: Item
    class_name: str
    place: tuple[int, ...] = (0, 0, 0, 1)
    """As in `Samples.places`."""
    vectors: dict[str, Array] = field(default_factory=dict)
    window: Array = field(default_factory=lambda: np.zeros(4))
    """As in `Samples.windows`."""


@dataclass
class SourceReader:
    """Decodes each file once, and appends the pixels that are worth keeping to `store`."""

    audit: Audit
    store: BinaryIO
    shrunk: ShrunkPhotos
    max_side: int | None

    def read(
        self, source: dict[str, Any], may_mirror: bool, rng: np.random.Generator
    ) -> list[Entry]:
        if source["boxes"]:
            entries = self._crops(source, may_mirror, rng)
        else:
            entries = self._images(source) if source["images"] else self._vectors(source)
        for entry in entries:
            entry.item.classes = sorted({*entry.item.classes, name_key(entry.class_name)})
        return entries

    def _images(self, source: dict[str, Any]) -> list[Entry]:
        root = Path(source["images"])
        paths = [path for path in list_images(root) if not _is_excluded(path, source)]
        if only := [Path(one) for one in source["only"] if one != source["labels"]]:
            paths, absent = choose_photos(paths, root, only)
            self.audit.left_out += absent
        groups = read_groups(paths, source)
        if table := _label_table(source, paths):
            rows = read_labels(table, paths, source, self.audit)
            labels = {path: row.label for path, row in rows.items()}
            groups = {path: row.group for path, row in rows.items() if row.group} | groups
        else:
            labels = self._class_folders(root, paths)
        vectors = self._vectors_of(list(labels), source, paths)
        by_class = defaultdict(list)
        for path in vectors:
            by_class[labels[path]].append(path)
        if not by_class:
            raise InputError("No image can be used. {}: {}.".format(*self.audit.left_out[-1]))
        names = {
            path: name_below(path, root if table else root / label)
            for label in _chosen_classes(list(by_class), source, str(table or root))
            for path in by_class[label][: source["per_class"]]
        }
        entries = []
        for item, image in self.audit.inspect(names, lambda _, im: limit_size(im, self.max_side)):
            path = Path(item.source)
            item.given_group = groups.get(path)
            entries.append(Entry(item, labels[path], self._place(item, image), vectors[path]))
        return entries

    def _vectors_of(
        self, labelled: list[Path], source: dict[str, Any], paths: list[Path]
    ) -> dict[Path, dict[str, Array]]:
        """Each labelled image's row of every table of vectors. One that lacks a row is left out."""
        vectors: dict[Path, dict[str, Array]] = {path: {} for path in labelled}
        for feature, table in source["vectors"].items():
            matrix, names = read_named_vectors(table, source)
            rows = match_files(names, table["file"], paths, source["images"], self.audit)
            for path in list(vectors):
                if path in rows:
                    vectors[path][feature] = matrix[rows[path]]
                else:
                    self.audit.leave_out(path, f"not in the table of vectors: {table['file']}")
                    del vectors[path]
        return vectors

    def _class_folders(self, root: Path, paths: list[Path]) -> dict[Path, str]:
        """The class of each image that is in a folder."""
        labels = {path: path.relative_to(root).parts[0] for path in paths if path.parent != root}
        classes = dict.fromkeys(labels.values())
        if not classes:
            raise InputError(
                f"{root} has no images in folders. Give each class its own folder, or give a "
                "table of `labels`."
            )
        if len(classes) > 1 and all(map(split_role, classes)):
            raise InputError(
                f"{root} holds the folders {', '.join(classes)}, which are splits and not "
                f"classes. In place of `train`, write `dataset: {root}`."
            )
        for name in classes:
            if (shown := os.fsencode(name).decode(errors="replace")) != name:
                raise InputError(
                    f"{root / shown}: the name of this class's folder is not UTF-8 text, as "
                    "happens when an archive from another system is unpacked. Rename the folder."
                )
        for path in paths:
            if path not in labels:
                self.audit.leave_out(path, "it is in no class's folder")
        for folder in sorted(root.iterdir()):
            if folder.is_dir() and not is_junk(folder.name) and folder.name not in classes:
                reason = "this folder holds no usable images, so it is not a class"
                self.audit.leave_out(folder, reason)
        return labels

    def _crops(
        self, source: dict[str, Any], may_mirror: bool, rng: np.random.Generator
    ) -> list[Entry]:
        labelled = read_labelled_photos(
            source["images"],
            source["boxes"],
            source["class_name"],
            source["unlisted"],
            only=source["only"],
        )
        if len(labelled.classes) > 1:
            found = ", ".join(labelled.classes)
            raise InputError(f"{source['boxes']} has the classes {found}. Name one with `class`.")
        self.audit.left_out += labelled.left_out
        photos = [photo for photo in labelled.photos if not _is_excluded(photo.path, source)]
        size = source["crop"]
        crops: dict[Path, list[Crop]] = {photo.path: [] for photo in photos}
        for crop in choose_crops(photos, size[0] / size[1], source["per_class"], may_mirror, rng):
            crops[photos[crop.photo].path].append(crop)

        def cut(path: Path, image: Image) -> list[Image]:
            steps = [(crop.window, -1 if crop.mirrored else 1) for crop in crops[path]]
            return [cut_window(image, window, size)[:, ::step] for window, step in steps]

        entries = []
        names = {path: name_below(path, source["images"]) for path in crops}
        groups = read_groups(list(crops), source)
        for item, windows in self.audit.inspect(names, cut):
            item.has_boxes, item.clip = True, source["images"] if labelled.is_sequence else None
            item.given_group = groups.get(Path(item.source))
            for crop, pixels in zip(crops[Path(item.source)], windows, strict=True):
                name = labelled.classes[0] if crop.is_object else BACKGROUND
                place = self._keep(limit_size(pixels, self.max_side))
                entries.append(Entry(item, name, place, window=crop.window))
        return entries

    def _vectors(self, source: dict[str, Any]) -> list[Entry]:
        class_names, tables, images = read_vector_source(source)
        names, groups = np.asarray(class_names), read_row_groups(source, len(class_names))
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
                item = Item(f"{origin}, row {row - start + 1}", digest, digest)
                item.given_group = plain_value(groups[row]) or None
                entries.append(Entry(item, name, vectors=vectors))
                if images is not None:
                    item.thumbnail = resize(images[row], (16, 16))
                    entries[-1].place = self._keep(images[row])
        return entries

    def _place(self, item: Item, image: Image) -> tuple[int, ...]:
        """Where later jobs find a whole image."""
        if item.area < SMALL_AREA:
            return self._keep(image)
        if item.area < MUCH_SHRUNK * image.shape[0] * image.shape[1]:
            return IN_ITS_FILE, *np.atleast_3d(image).shape
        self.shrunk.keep(item.source, image)
        return SHRUNK, *np.atleast_3d(image).shape

    def _keep(self, image: Image) -> tuple[int, ...]:
        offset = self.store.tell()
        self.store.write(image.tobytes())
        return offset, *np.atleast_3d(image).shape


def _label_table(source: dict[str, Any], paths: list[Path]) -> str | None:
    """The source's `labels`; or, for images in no class folders, its first CSV of vectors."""
    tables = [one["file"] for one in source["vectors"].values() if one["file"].endswith(".csv")]
    is_flat = all(path.parent == Path(source["images"]) for path in paths)
    return source["labels"] or (tables[0] if tables and is_flat else None)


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
