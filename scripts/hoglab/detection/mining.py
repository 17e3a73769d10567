"""Cutting windows to train on: positives, random backgrounds, and a model's false alarms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from hoglab.arrays import Array
from hoglab.data.images import read_image
from hoglab.data.photos import Photo
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.datasets.object_shape import nearest_shape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.nms import suppress
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window, Windows
from hoglab.detection.window_scorer import WindowBank, WindowScorer
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, progress

RIVAL_OVERLAP = 0.3
"""Another class's object is a negative if its IoU with every box of this class is under this."""
MAX_FLIPPED = 8000
"""Upside-down copies are added up to this many positives. Beyond it, half are flipped instead."""


@dataclass
class Mined:
    windows: Array
    scores: Array

    @classmethod
    def worst_of(cls, parts: Sequence["Mined"], count: int) -> "Mined":
        """The highest scores, in the parts' order, so that sharding does not change the result."""
        scores = np.concatenate([part.scores for part in parts])
        kept = np.zeros(len(scores), bool)
        kept[np.argsort(-scores, kind="stable")[:count]] = True
        masks = np.split(kept, np.cumsum([len(part.scores) for part in parts])[:-1])
        windows = [part.windows[mask] for part, mask in zip(parts, masks, strict=True)]
        return cls(np.concatenate(windows), scores[kept])


def train_in_rounds(bank: WindowBank, training: TrainingSet) -> WindowBank:
    windows = first_windows(bank, training)
    bank.fit(windows)
    for _ in range(1, bank.members[0].rounds):
        for own, mined in zip(windows, mine(bank, training, training.photos), strict=True):
            own.negatives.append(mined.windows)
        bank.fit(windows)
    return bank


def first_windows(bank: WindowBank, training: TrainingSet) -> list[Windows]:
    """Each member's windows for round 0, in one pass over the photos."""
    photos, negatives = training.photos, bank.members[0].negatives
    counts = np.diff(np.linspace(0, negatives, len(photos) + 1).astype(int))
    rival_share = negatives / max(1, sum(len(photo.boxes) for photo in photos))

    def from_photo(index: int) -> list[tuple[Array, ...]]:
        photo, random = photos[index], np.random.default_rng(index)
        image = photo.read()
        pyramids = bank.pyramids(image)
        positives = _positives(photo, pyramids, training)
        if not training.upright:
            turned = _positives(_transposed(photo), bank.pyramids(image.swapaxes(0, 1)), training)
            positives = list(map(np.concatenate, zip(positives, turned, strict=True)))
        return [
            (objects, *_negatives(one, photo, pyramid, counts[index], rival_share, random))
            for one, pyramid, objects in zip(bank.members, pyramids, positives, strict=True)
        ]

    by_photo = progress(ordered_map(from_photo, range(len(photos))), "cutting", len(photos))
    windows = []
    for member, parts in zip(bank.members, zip(*by_photo, strict=True), strict=True):
        objects, backgrounds, rivals = map(np.concatenate, zip(*parts, strict=True))
        if not len(backgrounds):
            raise InputError("The photos show no background. Add a folder of `negatives`.")
        crops = _cut_crops(training, member.window_) if member.label_ == 0 else []
        positives = _with_flips(np.concatenate([objects, *crops]), member.mirror, training.upright)
        windows.append(Windows(positives, [backgrounds, rivals]))
    return windows


def mine(bank: WindowBank, training: TrainingSet, photos: Sequence[Photo]) -> list[Mined]:
    """Each member's highest-scoring false alarms, in these of the training photos.

    Memory holds about twice what is kept, however many photos there are.
    """
    first = bank.members[0]
    per_image = max(first.mined_per_image, first.mined // len(training.photos))

    def from_photo(photo: Photo) -> list[Mined]:
        pyramids, mined = bank.pyramids(photo.read()), []
        scans = bank.scan(pyramids, -math.inf)
        for member, pyramid, boxes in zip(bank.members, pyramids, scans, strict=True):
            found = suppress(boxes, member.suppression, member.overlap)
            is_false = is_background(
                found, photo.of_class(member.label_), member.background_overlap
            )
            false = found[is_false][:per_image]
            mined.append(Mined(pyramid.cut(false), false[:, 4]))
        return mined

    held = [[Mined(member.window_.empty(0), np.empty(0))] for member in bank.members]
    counts = np.zeros(len(held), int)
    for mined in progress(ordered_map(from_photo, photos), "mining", len(photos)):
        for index, part in enumerate(mined):
            held[index].append(part)
            counts[index] += len(part.scores)
            if counts[index] > 2 * first.mined:
                held[index], counts[index] = [Mined.worst_of(held[index], first.mined)], first.mined
    return [Mined.worst_of(parts, first.mined) for parts in held]


def _positives(photo: Photo, pyramids: Sequence[Pyramid], training: TrainingSet) -> list[Array]:
    """For each shape, windows round the objects that are nearest to it."""
    shape_of = nearest_shape(photo.boxes, photo.labels, training.shapes)
    return [
        pyramid.cut(pyramid.window.anchors(photo.boxes[shape_of == index]))
        for index, pyramid in enumerate(pyramids)
    ]


def _negatives(
    scorer: WindowScorer,
    photo: Photo,
    pyramid: Pyramid,
    count: int,
    rival_share: float,
    random: np.random.Generator,
) -> tuple[Array, Array]:
    """`count` random backgrounds, and a share of the other classes' objects."""
    own, window = photo.of_class(scorer.label_), scorer.window_
    overlap = scorer.background_overlap
    places = random_background(own, window.aspect, scorer.min_size_, count, overlap, random)
    rivals = photo.boxes[photo.labels != scorer.label_]
    rivals = rivals[is_background(rivals, own, RIVAL_OVERLAP)]
    rivals = rivals[random.random(len(rivals)) < rival_share]
    return pyramid.cut(places), pyramid.cut(window.anchors(rivals))


def _cut_crops(training: TrainingSet, window: Window) -> list[Array]:
    """The one window of each image, which the object fills.

    Its margin is a reflection: a smeared edge would tell positives from negatives at a glance.
    """

    def cut(path: Path) -> Array:
        pyramid = Pyramid(read_image(path, training.pixel_range), window, min_size=1)
        return pyramid.cut(window.anchors(np.array([[0.0, 0, *pyramid.size]])), cv2.BORDER_REFLECT)

    return list(ordered_map(cut, training.crops))


def _transposed(photo: Photo) -> Photo:
    """With flips, this gives the quarter turns."""
    return photo.moved(lambda boxes: boxes[:, [1, 0, 3, 2]], photo.size[::-1])


def _with_flips(positives: Array, mirror: bool, upright: bool) -> Array:
    if mirror:
        positives = np.concatenate([positives, positives[:, :, ::-1]])
    if upright:
        return positives
    if 2 * len(positives) <= MAX_FLIPPED:
        return np.concatenate([positives, positives[:, ::-1]])
    positives[::2] = positives[::2, ::-1]
    return positives
