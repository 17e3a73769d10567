"""From a detect study's sources to its training, validation and test sets.

`study` holds the data keys of the study's config.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.data.boxes import with_aspect
from hoglab.data.photos import Photo
from hoglab.datasets.audit import Audit, explain_groups
from hoglab.datasets.feedback import MAX_EXPORTED_SIDE, source_tag
from hoglab.datasets.groups import find_copies
from hoglab.datasets.items import Item
from hoglab.datasets.object_shape import ObjectShape, choose_shapes
from hoglab.datasets.photo_sources import (
    PhotoReader,
    count_boxes,
    read_source,
    without_rare_classes,
)
from hoglab.datasets.stored_photos import Sets
from hoglab.datasets.synthetic_scenes import compose_scenes, with_patches_tiled
from hoglab.datasets.training_set import TrainingSet, for_training, shape_faults
from hoglab.errors import InputError

GENERATED = "generated"
"""The `format` of scenes that were composed from crops."""
MIN_PHOTOS = 5
"""With objects, or there is nothing to split."""

Origins = list[tuple[Item, Item]]
"""Pairs of a crop and the photo that it was cut from."""


@dataclass
class TrainingData:
    training: TrainingSet
    validation: Sets
    set_aside: Sets
    """What stands in where there is no `test`."""
    audit: Audit


def load_training_photos(study: dict[str, Any], scenes: Path) -> TrainingData:
    """It knows nothing of given test sets. `scenes` takes generated images."""
    return _Splitter(study, scenes).run()


def load_test_photos(
    sources: Iterable[dict[str, Any]], classes: list[str], audit: Audit, any_name: bool = False
) -> Sets:
    """`audit` is that of the training data, and is continued."""
    reader, earlier = PhotoReader(audit), list(audit.items)
    return {one["name"]: reader.given_set(one, classes, earlier, any_name) for one in sources}


def pixel_digest(paths: Iterable[Path], audit: Audit) -> str:
    """Of these images, which may be generated ones."""
    known = {item.source: item.digest.encode() for item in audit.items}
    digest = hashlib.sha256()
    for path in paths:
        digest.update(known.get(str(path)) or path.read_bytes())
    return digest.hexdigest()


class _Splitter:
    def __init__(self, study: dict[str, Any], scenes: Path) -> None:
        self.study, self.scenes, source = study, scenes, study["train"]
        self.audit = Audit(study["near_duplicates"], study["seed"])
        self.reader = PhotoReader(self.audit)
        labelled = read_source(source, self.audit)
        self.labelled = without_rare_classes(labelled, study["min_size"], self.audit)
        classes = self.labelled.classes
        if source["positives"] and len(classes) > 1:
            raise InputError(
                f"positives: crops carry no class, and this study has {', '.join(classes)}. "
                "Name one with `class`, or label the crops with boxes."
            )
        self._seen: dict[str, Item] = {}
        self.photos = self._distinct(self.reader.items_of(self.labelled, source))
        self.crops = self._distinct(self.reader.items_in(source["positives"], classes[0]))
        self.backgrounds = self._distinct(self.reader.items_in(source["negatives"]))
        self._mark_crops()
        self.validation = study["validation_name"]
        self.shares = {} if study["validation"] else {self.validation: study["validation_share"]}
        if study["sets_test_aside"]:
            self.shares = {"test": study["test_share"]} | self.shares

    def run(self) -> TrainingData:
        too_few = sum(bool(item.classes) for item in self.photos) < MIN_PHOTOS
        on_crops = not self.photos or (too_few and self.crops and self.backgrounds)
        objects = self.crops if on_crops else self.photos
        self._check_count(objects)
        training, held = self._split_crops() if on_crops else self._split_photos()
        self.audit.assign(
            [*self.photos, *self.crops, *self.backgrounds], self.study["train"]["name"]
        )
        training.pixel_range = self.audit.pixel_range
        for split, one in held.items():
            if not count_boxes(one.photos):
                raise InputError(
                    f"No object is left for the {split} set. Add labelled photos."
                    + explain_groups(item for item in objects if item.classes)
                )
        if source := self.study["validation"]:
            given = self.reader.given_set(source, training.classes, self.audit.items)
            validation = {source["name"]: given}
            return TrainingData(training, validation, validation, self.audit)
        validation = {self.validation: held.pop(self.validation)}
        return TrainingData(training, validation, held, self.audit)

    def _distinct(self, items: list[Item]) -> list[Item]:
        for item in items:
            if (first := self._seen.setdefault(item.digest, item)) is not item:
                self.audit.leave_out(item.source, f"identical to another image: {first.source}")
        return [item for item in items if self._seen[item.digest] is item]

    def _mark_crops(self) -> None:
        """Tracing takes time, so of the negatives only the small ones count as crops."""
        areas = [item.area for item in self.photos or self.backgrounds]
        typical = np.median(areas) if self.photos else max(areas, default=0)
        for item in self.crops + self.backgrounds:
            is_small = max(item.size) <= MAX_EXPORTED_SIDE or (
                self.photos and 4 * item.area < typical
            )
            is_known_crop = item.classes or source_tag(Path(item.source))
            item.is_crop = bool(is_known_crop or (is_small and 2 * item.area < typical))

    def _split_photos(self) -> tuple[TrainingSet, Sets]:
        self.audit.group(self.photos)
        crops = [item for item in self.crops + self.backgrounds if item.is_crop]
        origins = self._trace(crops, self.photos)
        self.photos, held = self._hold_out(self.photos, origins, self.audit)
        self._drop_what_shows([item for items in held.values() for item in items], origins)
        self.audit.choose_pixel_range(self.photos + self.crops + self.backgrounds)
        shapes = self._choose_shapes(self.photos, has_context=True)
        training = self._training_set(shapes, self.reader.photos_of(self.backgrounds))
        photos = {split: self.reader.photos_of(items) for split, items in held.items()}
        return training, {split: replace(self.labelled, photos=photos[split]) for split in held}

    def _split_crops(self) -> tuple[TrainingSet, Sets]:
        """Any labelled photos are too few to split, and all train."""
        self.audit.group(self.crops)
        self.crops, held_crops = self._hold_out(self.crops, [], self.audit)
        wholes = [item for item in self.backgrounds if not item.is_crop]
        patches = [item for item in self.backgrounds if item.is_crop]
        if len(wholes) < MIN_PHOTOS:
            wholes, patches = self.backgrounds, []
        self.audit.group(wholes)
        origins = self._trace(patches, wholes)
        kept, held_backgrounds = self._hold_out(wholes, origins, self.audit)
        self.backgrounds = kept + patches
        self._drop_what_shows([i for items in held_backgrounds.values() for i in items], origins)
        if not self.backgrounds or not all(held_backgrounds.values()):
            raise InputError(
                "There are too few `negatives` to hold some out. Add a few more."
                + explain_groups(wholes)
            )
        self.audit.choose_pixel_range(self.photos + self.crops + self.backgrounds)
        shapes = self._choose_shapes(self.crops, has_context=False)
        shape, held = shapes[0], {}
        for split in self.shares:
            backgrounds = self.reader.photos_of(held_backgrounds[split])
            canvases = with_patches_tiled(backgrounds, shape, self.scenes / split)
            paths = [Path(crop.source) for crop in held_crops[split]]
            scenes = compose_scenes(paths, canvases, shape, self.scenes / split, self.audit.seed)
            held[split] = replace(self.labelled, photos=scenes, format=GENERATED)
        backgrounds = self.reader.photos_of(self.backgrounds)
        backgrounds = with_patches_tiled(backgrounds, shape, self.scenes / "train")
        return self._training_set(shapes, backgrounds), held

    def _trace(self, crops: list[Item], photos: list[Item]) -> Origins:
        """Tracing is slow, so it starts with the photos that would be held out.

        The others matter only if one must take the place of a negative crop's photo.
        """
        if not crops or not self.shares:
            return []
        originals = {replace(photo): photo for photo in photos}
        trial = Audit(self.audit.near_duplicates, self.audit.seed)
        self._hold_out(list(originals), [], trial)
        held = dict.fromkeys(originals[photo] for photo in trial.items)
        origins = self.audit.trace(crops, list(held))
        if any(not crop.classes for crop, _ in origins):
            origins += self.audit.trace(crops, [photo for photo in photos if photo not in held])
        return origins

    def _hold_out(
        self, items: list[Item], origins: Origins, audit: Audit
    ) -> tuple[list[Item], dict[str, list[Item]]]:
        """The items that train, and each held-out set.

        Fed-back crops train. So does the photo of a negative crop, if others can validate instead.
        """
        fed_back = [item for item in items if source_tag(Path(item.source))]
        rest, held = [item for item in items if not source_tag(Path(item.source))], {}
        cropped = {photo.group for crop, photo in origins if not crop.classes}
        for split, share in self.shares.items():
            free = [item for item in rest if item.group not in cropped]
            if split != self.validation or len(free) < 2 * share * len(rest):
                free = rest
            kept, held[split] = audit.hold_out(free, share * len(rest) / max(len(free), 1), split)
            gone = set(free) - set(kept)
            rest = [item for item in rest if item not in gone]
        return rest + fed_back, held

    def _drop_what_shows(self, held: list[Item], origins: Origins) -> None:
        """Leave out the crops and backgrounds that show some of a held-out photo."""
        is_held, extras = set(held), self.crops + self.backgrounds
        shown = find_copies(extras, held, bool(self.audit.near_duplicates))
        shown |= {crop: photo for crop, photo in origins if photo in is_held}
        for item, photo in shown.items():
            self.audit.leave_out(item.source, f"taken from a {photo.split} photo: {photo.source}")
        self.crops = [item for item in self.crops if item not in shown]
        self.backgrounds = [item for item in self.backgrounds if item not in shown]

    def _choose_shapes(self, items: list[Item], has_context: bool) -> list[ObjectShape]:
        if not (positives := [item for item in items if item.classes]):
            raise InputError("No object is left to train on after the split. Add labelled photos.")
        photos = self.reader.photos_of(positives)
        return choose_shapes(
            with_aspect(np.vstack([photo.boxes for photo in photos]), self.study["aspect"]),
            np.concatenate([photo.labels for photo in photos]),
            has_context=has_context,
            colour=any(item.colour for item in positives),
            upright=self.study["upright"],
            min_size=self.study["min_size"],
        )

    def _training_set(self, shapes: list[ObjectShape], backgrounds: list[Photo]) -> TrainingSet:
        aspect, left_out = self.study["aspect"], self.audit.left_out
        labelled = self.reader.photos_of(self.photos)
        photos = [for_training(photo, shapes, aspect, left_out) for photo in labelled]
        faults = {item: shape_faults(self.reader.photos[item], shapes)[0] for item in self.crops}
        left_out += [(item.source, fault) for item, fault in faults.items() if fault]
        self.crops = [item for item in self.crops if not faults[item]]
        if not count_boxes(photos) and not self.crops:
            raise InputError("No box can be trained on. {}: {}.".format(*left_out[-1]))
        crops, classes = [Path(item.source) for item in self.crops], self.labelled.classes
        training = TrainingSet(photos + backgrounds, crops, shapes, classes, self.study["upright"])
        reshaped = [replace(photo, boxes=with_aspect(photo.boxes, aspect)) for photo in labelled]
        return replace(training, unfiltered=reshaped + backgrounds)

    def _check_count(self, items: Sequence[Item]) -> None:
        if (count := sum(bool(item.classes) for item in items)) < MIN_PHOTOS:
            left_out = self.audit.left_out
            example = " Left out, for one: {}: {}.".format(*left_out[-1]) if left_out else ""
            raise InputError(
                f"Only {count} training images show an object, and at least {MIN_PHOTOS} must. "
                f"Add more; a hundred make a useful detector.{example}"
            )
