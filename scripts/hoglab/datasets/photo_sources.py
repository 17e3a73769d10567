"""Reading one set of a detect study: photos with boxes, crops, or backgrounds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.annotations import read_labelled_photos
from hoglab.data.boxes import overlaps
from hoglab.data.files import list_images
from hoglab.data.photos import UNNAMED_CLASS, LabelledPhotos, Photo
from hoglab.datasets.audit import Audit
from hoglab.datasets.items import Item, name_below
from hoglab.datasets.label_tables import read_groups
from hoglab.datasets.object_shape import specks
from hoglab.errors import InputError

Source = dict[str, Any]
"""As in the config."""

MIN_BOXES_OF_A_CLASS, MIN_PHOTOS_OF_A_CLASS = 10, 3


@dataclass
class PhotoReader:
    """Decodes every image once. The audit works on items, and `photos` leads back from them."""

    audit: Audit
    photos: dict[Item, Photo] = field(default_factory=dict)

    def items_of(self, labelled: LabelledPhotos, source: Source) -> list[Item]:
        names = {photo.path: name_below(photo.path, source["images"]) for photo in labelled.photos}
        items, groups = self._inspect(names), read_groups(list(names), source)
        for item, photo in zip(items, labelled.photos, strict=True):
            item.classes = [labelled.classes[label] for label in np.unique(photo.labels)]
            item.has_boxes, item.boxes = True, photo.boxes
            item.given_group = groups.get(photo.path, photo.group)
            item.clip = source["images"] if labelled.is_sequence else None
            self.photos[item] = photo
        return items

    def items_in(self, folders: Iterable[str], class_name: str | None = None) -> list[Item]:
        """Crops that an object of this class fills; or, with no class, backgrounds."""
        names: dict[Path, str] = {}
        for folder in folders:
            if not (paths := list_images(folder)):
                self.audit.leave_out(folder, "the folder holds no images")
            names |= {path: name_below(path, folder) for path in paths}
        items = self._inspect(names)
        for item in items:
            item.classes, item.has_boxes = [class_name] if class_name else [], True
            boxes = np.array([[0.0, 0, *item.size]])[: len(item.classes)]
            self.photos[item] = Photo(Path(item.source), item.size, boxes)
        return items

    def photos_of(self, items: Iterable[Item]) -> list[Photo]:
        pixel_range = self.audit.pixel_range
        return [replace(self.photos[i], group=i.group, pixel_range=pixel_range) for i in items]

    def given_set(
        self, source: Source, classes: list[str], earlier: Sequence[Item], any_name: bool = False
    ) -> LabelledPhotos:
        """A validation or test set with the study's classes, less its copies of `earlier` items.

        If both have one class, `any_name` or the source's own `class` makes them the same.
        """
        labelled = read_source(source, self.audit)
        if not count_boxes(labelled.photos):
            raise InputError(
                f"{source['name']}: {source['boxes'][0]} has no boxes, so it can measure nothing. "
                "To only detect in these photos, list their folder under `apply`."
            )
        if len(classes) == len(labelled.classes) == 1 and (any_name or source["class_name"]):
            category_ids = {classes[0]: labelled.class_ids[0]}
            labelled = replace(labelled, classes=classes, category_ids=category_ids)
        aligned = labelled.with_classes(classes)
        if not any(len(photo.boxes) for photo in aligned.photos):
            raise InputError(
                f"{source['name']}: {source['boxes'][0]} has no box of {', '.join(classes)}. Its "
                f"classes are {', '.join(labelled.classes)}. Rename them, or name one with `class`."
            )
        items = self.audit.admit(self.items_of(aligned, source), earlier, source["name"])
        return replace(aligned, photos=self.photos_of(items), left_out=[])

    def _inspect(self, names: dict[Path, str]) -> list[Item]:
        return [item for item, _ in self.audit.inspect(names, lambda path, image: None)]


def read_source(source: Source, audit: Audit) -> LabelledPhotos:
    """The photos of `images`, with the boxes of every file in `boxes`."""
    if not source["images"]:
        return LabelledPhotos(classes=source["class_name"] or [UNNAMED_CLASS])
    images, (main, *others) = source["images"], source["boxes"]
    first = read_labelled_photos(
        images, main, source["class_name"], source["unlisted"], only=source["only"]
    )
    audit.left_out += first.left_out
    by_path = {photo.path: photo for photo in first.photos}
    for boxes in others:
        more = read_labelled_photos(
            images, boxes, None, "empty", may_be_empty=True, only=source["only"]
        )
        audit.left_out += more.left_out
        for extra in _with_known_classes(more, first.classes, boxes).photos:
            if photo := by_path.get(extra.path):
                new = _are_new(extra.boxes, photo.boxes), _are_new(extra.ignored, photo.ignored)
                by_path[extra.path] = photo.joined(extra.select(*new))
            elif len(extra.boxes):
                audit.leave_out(extra.path, "has added boxes, but is not in the first file")
    return replace(first, photos=list(by_path.values()), left_out=[])


def without_rare_classes(
    labelled: LabelledPhotos, min_size: float | None, audit: Audit
) -> LabelledPhotos:
    """Specks do not count, since a class of them would slow the scan for all. One class stays."""
    photos, classes = labelled.photos, labelled.classes
    if not photos:
        return labelled
    labels = np.concatenate([photo.labels for photo in photos])
    owners = np.repeat(np.arange(len(photos)), [len(photo.labels) for photo in photos])
    is_speck = specks(np.vstack([photo.boxes for photo in photos]), min_size)
    counted = [owners[(labels == label) & ~is_speck] for label in range(len(classes))]
    spreads = [len(set(own)) for own in counted]
    kept = [
        name
        for name, own, spread in zip(classes, counted, spreads, strict=True)
        if len(own) >= MIN_BOXES_OF_A_CLASS and spread >= MIN_PHOTOS_OF_A_CLASS
    ] or [classes[np.argmax(spreads)]]
    for label, name in enumerate(classes):
        if name not in kept:
            counts = f"{len(counted[label])} training boxes, in {spreads[label]} photos"
            needed = f"{MIN_BOXES_OF_A_CLASS}, in {MIN_PHOTOS_OF_A_CLASS}"
            note = f"The class {name} is left out: it has {counts}, and needs {needed}."
            if tiny := is_speck[labels == label].sum():
                note += f" Another {tiny} are under 6 px; set `min_size` to scan for those."
            audit.notes.append(note)
            audit.leave_out(f"class {name}", f"a class with too few boxes: {counts}")
    return labelled.with_classes(kept)


def count_boxes(photos: Iterable[Photo]) -> Counter[int]:
    """For each label, its boxes."""
    return Counter(label for photo in photos for label in photo.labels.tolist())


def _with_known_classes(added: LabelledPhotos, classes: list[str], file: str) -> LabelledPhotos:
    aligned = added.with_classes(classes)
    if count_boxes(added.photos) and not count_boxes(aligned.photos):
        names = ", ".join(f"'{name}'" for name in classes)
        raise InputError(f"{file} has no class {names}. Give its boxes the first file's classes.")
    return aligned


def _are_new(added: Boxes, boxes: Boxes) -> Array:
    return overlaps(added, boxes).max(axis=1, initial=0) < 0.99
