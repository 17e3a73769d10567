"""A detect study's first step: every image checked, and the data split for training and testing."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.data.boxes import with_aspect
from hoglab.data.inspection import inspect_images
from hoglab.data.photos import LabelledPhotos, Photo
from hoglab.datasets.feedback import source_tag, tag_of
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.photo_sources import (
    LeftOut,
    for_training,
    images_in,
    read_source,
    shape_faults,
)
from hoglab.datasets.photo_splits import clips_of, hold_out
from hoglab.datasets.splits import thumbnail
from hoglab.datasets.stored_photos import Sets
from hoglab.datasets.synthetic_scenes import compose_scenes, with_patches_tiled
from hoglab.datasets.training_set import TrainingSet
from hoglab.errors import InputError

GENERATED = "generated"
"""The `format` of scenes that were composed from crops."""
LEAST_OBJECTS = 5
NO_DATA: dict[str, Any] = {"images": None, "class_name": None, "positives": [], "negatives": []}


@dataclass(eq=False)
class Audit:
    """After `run`: `training`, `validation`, `tests` and `left_out`."""

    train: dict[str, Any] | None
    """None if a finished model is only tested."""
    test: dict[str, dict[str, Any]]
    """Sources by the name of their split. With none, a share of the training data is held out."""
    aspect: float | None
    min_size: float | None
    validation_share: float
    test_share: float
    seed: int

    def run(self, scenes: Path) -> "Audit":
        """`scenes` is the folder for generated images."""
        train, self._scenes = self.train or NO_DATA, scenes
        labelled = read_source(train)
        self.tests: Sets = {
            split: read_source(source | {"class_name": source["class_name"] or labelled.classes[0]})
            for split, source in self.test.items()
        }
        self.left_out: LeftOut = [
            entry for one in (labelled, *self.tests.values()) for entry in one.left_out
        ]
        crops, backgrounds = self._inspect(labelled, train)
        self.training: TrainingSet | None = None
        shares = {} if self.test else {"test": self.test_share}
        shares["validation"] = self.validation_share
        too_few = sum(len(photo.boxes) > 0 for photo in labelled.photos) < LEAST_OBJECTS
        if labelled.photos and not (too_few and crops and backgrounds):
            held = self._split_photos(labelled, crops, backgrounds, shares)
        else:
            held = self._split_crops(labelled, crops, backgrounds, shares) if self.train else {}
        self.validation: Sets = {"validation": held.pop("validation")} if held else {}
        self.tests |= held
        for split, one in (self.validation | self.tests).items():
            one.category_ids = {labelled.classes[0]: one.class_ids[0]}
            one.classes, one.left_out = labelled.classes, []
            if not any(len(photo.boxes) for photo in one.photos):
                raise InputError(f"The {split} photos hold no object. Add labelled photos.")
        return self

    def digest(self, paths: Iterable[Path]) -> str:
        """Of the pixels of these images, which may be generated ones."""
        digest = hashlib.sha256()
        for path in paths:
            known = self._facts.get(path)
            digest.update(known.digest.encode() if known else path.read_bytes())
        return digest.hexdigest()

    def _inspect(
        self, labelled: LabelledPhotos, train: dict[str, Any]
    ) -> tuple[list[Photo], list[Photo]]:
        """Decode everything, and drop copies from training. Gives the crops and the backgrounds."""
        crops = images_in(train["positives"], self.left_out)
        backgrounds = images_in(train["negatives"], self.left_out)
        tested = [photo.path for one in self.tests.values() for photo in one.photos]
        paths = [*tested, *(photo.path for photo in labelled.photos), *crops, *backgrounds]
        self._facts = {facts.path: facts for facts in inspect_images(list(dict.fromkeys(paths)))}
        self._fed_back = set(filter(None, map(source_tag, [*crops, *backgrounds])))
        seen = {self._facts[path].digest: f"a test photo: {path}" for path in tested}

        def is_new(path: Path) -> bool:
            digest = self._facts[path].digest
            if digest in seen:
                self.left_out.append((str(path), f"identical to {seen[digest]}"))
                return False
            seen[digest] = f"another training image: {path}"
            return True

        def as_photo(path: Path, filled: bool) -> Photo:
            size = self._facts[path].size
            return Photo(path, size, np.array([[0.0, 0, *size]])[: int(filled)], np.empty((0, 4)))

        labelled.photos = [photo for photo in labelled.photos if is_new(photo.path)]
        return (
            [as_photo(path, filled=True) for path in crops if is_new(path)],
            [as_photo(path, filled=False) for path in backgrounds if is_new(path)],
        )

    def _split_photos(
        self,
        labelled: LabelledPhotos,
        crops: list[Photo],
        backgrounds: list[Photo],
        shares: dict[str, float],
    ) -> Sets:
        self._check_count(labelled.photos)
        photos, held = self._hold_out(labelled.photos, shares, labelled.is_sequence)
        shape = self._shape(photos, has_context=True)
        photos = [for_training(photo, shape, self.aspect, self.left_out) for photo in photos]
        self.training = TrainingSet(photos + backgrounds, self._usable(crops, shape), [shape])
        if not any(len(photo.boxes) for photo in photos) and not self.training.crops:
            raise InputError("No box can be trained on. {}: {}.".format(*self.left_out[-1]))
        return {split: replace(labelled, photos=part) for split, part in held.items()}

    def _split_crops(
        self,
        labelled: LabelledPhotos,
        crops: list[Photo],
        backgrounds: list[Photo],
        shares: dict[str, float],
    ) -> Sets:
        """Any `labelled` photos are too few to split, and all train."""
        self._check_count(crops)
        crops, held_crops = self._hold_out(crops, shares)
        backgrounds, held_backgrounds = self._hold_out(backgrounds, shares)
        if not backgrounds or not all(held_backgrounds.values()):
            raise InputError("There are too few `negatives` to hold some out. Add a few more.")
        shape = self._shape(crops, has_context=False)
        backgrounds = with_patches_tiled(backgrounds, shape, self._scenes / "train")
        photos = [for_training(one, shape, self.aspect, self.left_out) for one in labelled.photos]
        self.training = TrainingSet(photos + backgrounds, self._usable(crops, shape), [shape])
        held = {}
        for split in shares:
            canvases = with_patches_tiled(held_backgrounds[split], shape, self._scenes / split)
            paths = [crop.path for crop in held_crops[split]]
            composed = compose_scenes(paths, canvases, shape, self._scenes / split, self.seed)
            held[split] = LabelledPhotos(composed, format=GENERATED)
        return held

    def _hold_out(
        self, photos: Sequence[Photo], shares: dict[str, float], is_sequence: bool = False
    ) -> tuple[list[Photo], dict[str, list[Photo]]]:
        random = np.random.default_rng(self.seed)
        held: dict[str, list[Photo]] = {split: [] for split in shares}
        fed_back = [photo for photo in photos if source_tag(photo.path)]
        if not (photos := [photo for photo in photos if not source_tag(photo.path)]):
            return fed_back, held
        thumbnails = np.array([thumbnail(self._facts[photo.path].thumbnail) for photo in photos])
        clips = np.zeros(len(photos), int) if is_sequence else clips_of(thumbnails)
        objects = np.array([len(photo.boxes) for photo in photos])
        # A photo that a training crop came from can no longer judge the model.
        tags = self._fed_back
        pinned = np.array([bool(tags) and tag_of(photo.path) in tags for photo in photos])
        rest = np.arange(len(photos))
        for split, share in shares.items():
            if len(rest):
                kept, out = hold_out(clips[rest], objects[rest], pinned[rest], share, random)
                held[split] = [photos[index] for index in rest[out]]
                reason = f"a neighbouring frame of a {split} photo"
                self.left_out += [(str(photos[index].path), reason) for index in rest[~kept & ~out]]
                rest = rest[kept]
        return [photos[index] for index in rest.tolist()] + fed_back, held

    def _shape(self, photos: Sequence[Photo], has_context: bool) -> ObjectShape:
        positives = [photo for photo in photos if len(photo.boxes)]
        if not positives:
            raise InputError("No object is left to train on after the split. Add labelled photos.")
        boxes = with_aspect(np.vstack([photo.boxes for photo in positives]), self.aspect)
        shape = ObjectShape.of(boxes[:, 2:], has_context)
        colour = any(self._facts[photo.path].colour for photo in positives)
        return replace(shape, min_size=self.min_size or shape.min_size, colour=colour)

    def _usable(self, crops: Sequence[Photo], shape: ObjectShape) -> list[Path]:
        faults = shape_faults(np.vstack([np.empty((0, 4)), *(c.boxes for c in crops)]), shape)
        judged = list(zip(crops, faults.tolist(), strict=True))
        self.left_out += [(str(crop.path), fault) for crop, fault in judged if fault]
        return [crop.path for crop, fault in judged if not fault]

    def _check_count(self, photos: Sequence[Photo]) -> None:
        count = sum(len(photo.boxes) > 0 for photo in photos)
        if count < LEAST_OBJECTS:
            example = (
                " Left out, for one: {}: {}.".format(*self.left_out[-1]) if self.left_out else ""
            )
            raise InputError(
                f"Only {count} training images show the object, and splitting them needs "
                f"{LEAST_OBJECTS}. Add more; a hundred make a useful detector.{example}"
            )
