"""Photos with their labelled boxes, whichever annotation format they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.images import read_image
from hoglab.data.pixel_range import PixelRange, as_range
from hoglab.data.text import name_key

ANY_CLASS = -1
"""The label of an ignored box that applies to every class."""
UNNAMED_CLASS = "object"
"""The class of boxes whose annotations name none."""


def _no_boxes() -> Boxes:
    return np.empty((0, 4))


def _not_given() -> Array:
    return np.empty(0, int)


@dataclass(eq=False)
class Photo:
    """Change the boxes through the methods, which keep the parallel arrays in step."""

    path: Path
    size: tuple[int, int]
    """Upright width and height."""
    boxes: Boxes = field(default_factory=_no_boxes)
    """(N, 4). They may reach outside the photo."""
    ignored: Boxes = field(default_factory=_no_boxes)
    """(M, 4) boxes that count neither as objects nor as background."""
    id: int | str | None = None
    """COCO's id for the photo, or its MOTChallenge frame number."""
    labels: Array = field(default_factory=_not_given)
    """(N,) indices into the classes. By default all are 0."""
    ignored_labels: Array = field(default_factory=_not_given)
    """(M,) indices into the classes. By default all are ANY_CLASS."""
    is_crowd: Array = field(default_factory=_not_given)
    """(M,) whether an ignored box is a region (the default), or else one difficult object."""
    group: str | None = None
    """Photos of one group stay on one side of every split."""
    pixel_range: PixelRange | None = None
    """The study's, for a deep file."""

    def __post_init__(self) -> None:
        self.labels = _one_for_each(self.boxes, self.labels, 0)
        self.ignored_labels = _one_for_each(self.ignored, self.ignored_labels, ANY_CLASS)
        self.is_crowd = _one_for_each(self.ignored, self.is_crowd, True)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        """From the fields with text for the path, and lists for the tuple and the arrays."""
        boxes = {key: np.array(saved[key], float).reshape(-1, 4) for key in ("boxes", "ignored")}
        fields: dict[str, Any] = (
            saved | boxes | {"path": Path(saved["path"]), "size": tuple(saved["size"])}
        )
        fields["pixel_range"] = as_range(saved["pixel_range"])
        return cls(**fields)

    def read(self) -> Image:
        return read_image(self.path, self.pixel_range)

    def select(self, kept: Array | slice, kept_ignored: Array | slice = slice(None)) -> Self:
        """With only some of the boxes, chosen by mask, indices or slice."""
        return replace(
            self,
            boxes=self.boxes[kept],
            labels=self.labels[kept],
            ignored=self.ignored[kept_ignored],
            ignored_labels=self.ignored_labels[kept_ignored],
            is_crowd=self.is_crowd[kept_ignored],
        )

    def of_class(self, label: int) -> Self:
        return self.select(self.labels == label, np.isin(self.ignored_labels, (label, ANY_CLASS)))

    def ignore(self, mask: Array) -> Self:
        """With the boxes of this mask turned into difficult objects of their classes."""
        return replace(
            self.select(~mask),
            ignored=np.vstack([self.ignored, self.boxes[mask]]),
            ignored_labels=np.append(self.ignored_labels, self.labels[mask]),
            is_crowd=np.append(self.is_crowd, np.zeros(mask.sum(), bool)),
        )

    def moved(self, move: Callable[[Boxes], Boxes], size: tuple[int, int] | None = None) -> Self:
        """With every box, ignored or not, passed through `move`, and perhaps with a new size."""
        return replace(
            self, size=size or self.size, boxes=move(self.boxes), ignored=move(self.ignored)
        )

    def joined(self, other: "Photo") -> Self:
        """With the boxes of `other` added."""
        names = ("boxes", "labels", "ignored", "ignored_labels", "is_crowd")
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in names
        }
        return replace(self, **arrays)

    def relabelled(self, new_labels: dict[int, int]) -> Self:
        """With each label replaced by its new one. Boxes whose label has none are dropped."""
        new_labels = new_labels | {ANY_CLASS: ANY_CLASS}
        old = list(new_labels)
        photo = self.select(np.isin(self.labels, old), np.isin(self.ignored_labels, old))
        photo.labels = np.array([new_labels[label] for label in photo.labels], int)
        photo.ignored_labels = np.array([new_labels[label] for label in photo.ignored_labels], int)
        return photo


@dataclass
class LabelledPhotos:
    photos: list[Photo] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """A file and a reason, for each photo or box that is not used."""
    format: str = ""
    classes: list[str] = field(default_factory=lambda: [UNNAMED_CLASS])
    category_ids: dict[str, int] = field(default_factory=dict)
    """COCO's number for each class that the annotations declare, whether or not it has boxes."""

    @property
    def class_ids(self) -> list[int]:
        """COCO's number for each of `classes`. Those without one count on from the greatest."""
        known = {name_key(name): number for name, number in self.category_ids.items()}
        first_free = max((id_ for id_ in known.values() if isinstance(id_, int)), default=0) + 1
        return [
            known.get(name_key(name), first_free + label) for label, name in enumerate(self.classes)
        ]

    @property
    def is_sequence(self) -> bool:
        """Whether the photos are consecutive frames of one clip."""
        return self.format == "MOTChallenge"

    def with_classes(self, classes: Sequence[str]) -> Self:
        """Relabelled for another list of classes, by name. Boxes of other classes are dropped.

        Where each side has one class, and either is unnamed, the two are the same.
        """
        if len(classes) == len(self.classes) == 1 and UNNAMED_CLASS in (*classes, *self.classes):
            category_ids = {classes[0]: self.class_ids[0]}
            return replace(self, classes=list(classes), category_ids=category_ids)
        wanted = {name_key(name): label for label, name in enumerate(classes)}
        keys = enumerate(map(name_key, self.classes))
        new_labels = {label: wanted[key] for label, key in keys if key in wanted}
        photos = [photo.relabelled(new_labels) for photo in self.photos]
        return replace(self, photos=photos, classes=list(classes))


def _one_for_each(boxes: Boxes, values: Array, default: int | bool) -> Array:
    if not len(values):
        return np.full(len(boxes), default)
    if len(values) != len(boxes):
        raise ValueError(f"{len(boxes)} boxes have {len(values)} labels. Use `Photo.select`.")
    return np.asarray(values, type(default))
