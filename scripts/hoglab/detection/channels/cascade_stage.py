"""Training the cascades: three rounds of ever more trees, with false alarms mined in between."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import Jitter, WindowAugmenter, jittered
from hoglab.detection.channels.augmented_images import AugmentedImage, AugmentedImages
from hoglab.detection.channels.cascade import Cascade, Rejection
from hoglab.detection.channels.geometry import Geometry
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.channels.stage import Stage
from hoglab.detection.pyramid import check_scannable
from hoglab.errors import InputError
from hoglab.features.channels import CELL

POSITIVES = 10_000
"""For each cascade, unless `windows` is set: then there is one for every 30 of those."""
JITTER = Jitter(0.04, 0.05, 0.05)
ASPECT_SLACK = 0.2
"""A box trains every cascade whose log aspect is nearly as close to its own as the closest."""
BACKGROUND_OVERLAP = 0.25
"""A window is background if its IoU with every true box is under this."""
MAX_CUT = 0.3
"""A scan reaches past the frame by this share of an object's shorter side."""
FALSE_ALARMS_PER_IMAGE = 25
LENIENT, STRICT = Rejection(0.08, 0.02, 0.05), Rejection(0.03, 0.005, 0.3)
"""Varied objects take the strict one: to keep their hardest windows would keep most background."""
MERGE_ONE_SHAPE, MERGE_SEVERAL_SHAPES = 0.55, 0.68
"""The IoU over which windows make one proposal. The mean of unlike shapes fits none of them."""


@dataclass(kw_only=True)
class CascadeStage(Stage):
    trees: int

    def train(self, training: TrainingSet) -> Proposer:
        """A cascade for each shape. None tells classes apart, which is left to the networks."""
        geometry = Geometry.of(training, self.large)
        cascades = [Cascade(window=window) for window in geometry.cascade_windows]
        rejection = STRICT if geometry.is_varied else LENIENT
        merge_overlap = MERGE_SEVERAL_SHAPES if len(cascades) > 1 else MERGE_ONE_SHAPE
        min_size = geometry.shapes[0].min_size
        proposer = Proposer(cascades=cascades, min_size=min_size, merge_overlap=merge_overlap)
        if training.crops:  # Labelled photos give a cut object the box of its visible part.
            proposer.overhang = max(1, round(MAX_CUT * min(proposer.window.object_size) / CELL))
        for photo in training.photos:  # Training sees only tiles, so it would not notice.
            check_scannable(photo.size, proposer.window, min_size)
        images = AugmentedImages(training, geometry, self.mirror, self.shadows, self.seed)
        wanted = int(np.clip(self.windows // 30, 1000, 12_000)) if self.windows else POSITIVES
        augment = WindowAugmenter(self.mirror, len(training.classes))
        positives, typical = _first_windows(cascades, images, wanted, augment)
        negatives = [[windows] for windows in typical]

        def fit(trees: int) -> None:
            for cascade, objects, background in zip(cascades, positives, negatives, strict=True):
                cascade.fit(objects, background, trees, rejection, self.seed)

        def false_alarms(image: AugmentedImage, found: Boxes) -> list[Array]:
            false = found[is_background(found, image.photo, BACKGROUND_OVERLAP)]
            nearest = _aspect_gaps(false, cascades).argmin(axis=1)
            windows = []
            for index, cascade in enumerate(cascades):
                anchors = cascade.window.anchors(false[nearest == index][:FALSE_ALARMS_PER_IMAGE])
                windows.append(augment(cascade.describe(image.channels, anchors), image.random))
            return windows

        for trees in (self.trees // 8, self.trees // 2):
            fit(max(1, trees))
            mined = _joined(self.mine(proposer, images, wanted // 30, false_alarms))
            negatives = [[*earlier, new] for earlier, new in zip(negatives, mined, strict=True)]
        fit(self.trees)
        return proposer


def _first_windows(
    cascades: list[Cascade], images: AugmentedImages, wanted: int, augment: WindowAugmenter
) -> tuple[list[Array], list[Array]]:
    """For each cascade, about so many jittered objects, and as many random backgrounds."""
    # A rare shape may be in any image, so several cascades need them all.
    count = max(wanted // 25, min(images.cycle, wanted // 12 if len(cascades) == 1 else wanted))
    each = wanted // count

    def suits(boxes: Boxes) -> Array:
        gaps = _aspect_gaps(boxes, cascades)
        # The rest count a little, so that no cascade is left without positives.
        return np.where(gaps <= gaps.min(axis=1, keepdims=True) + ASPECT_SLACK, 1, 0.001)

    shares = images.mean_over_objects(suits)

    def cut(image: AugmentedImage) -> list[Array]:
        photo, random, objects, backgrounds = image.photo, image.random, [], []
        for cascade, suited, share in zip(cascades, suits(photo.boxes).T, shares, strict=True):
            boxes = photo.boxes[image.sample_objects(suited * each / share)]
            moved = jittered(cascade.window.anchors(boxes), JITTER, random)
            objects.append(augment(cascade.describe(image.channels, *moved), random))
            aspect, overlap = cascade.window.aspect, BACKGROUND_OVERLAP
            min_size = image.min_size * np.sqrt(cascades[0].window.aspect / aspect)
            places = random_background(photo, aspect, min_size, each, overlap, random)
            backgrounds.append(augment(cascade.describe(image.channels, places), random))
        return objects + backgrounds

    windows = _joined(images.map(cut, count, "cutting image"))
    if not all(map(len, windows[len(cascades) :])):
        raise InputError("The photos show no background. Add a folder of `negatives`.")
    return windows[: len(cascades)], windows[len(cascades) :]


def _aspect_gaps(boxes: Boxes, cascades: list[Cascade]) -> Array:
    aspects = [cascade.window.aspect for cascade in cascades]
    return np.abs(np.log(boxes[:, 2:3] / boxes[:, 3:4] / aspects))


def _joined(of_each_image: Iterable[list[Array]]) -> list[Array]:
    return [np.concatenate(parts) for parts in zip(*of_each_image, strict=True)]
