"""Training the cascade: three rounds of ever more trees, with false alarms mined in between."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import Jitter, augment_windows, jittered
from hoglab.detection.channels.augmented_images import AugmentedImage
from hoglab.detection.channels.cascade import Cascade
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.channels.stage import Stage
from hoglab.detection.pyramid import check_scannable
from hoglab.errors import InputError

BACKGROUND_OVERLAP = 0.25
"""A window is background if its IoU with every true box is under this."""
JITTER = Jitter(0.04, 0.05, 0.05)
FALSE_ALARMS_PER_IMAGE = 25


@dataclass(kw_only=True)
class CascadeStage(Stage):
    trees: int

    def train(self, training: TrainingSet) -> Proposer:
        window = self.cascade_window(training.shape)
        for photo in training.photos:  # Training sees only tiles, so it would not notice.
            check_scannable(photo.size, window, training.shape.min_size)
        cascade, images = Cascade(window=window), self.augmented_images(training)
        proposer = Proposer(cascades=[cascade])
        wanted, count, mined = self.cascade_plan(images)
        each = wanted // count

        def cut(image: AugmentedImage, anchors: Boxes, angles: Array | None = None) -> Array:
            windows = cascade.describe(image.channels, anchors, angles)
            return augment_windows(windows, self.mirror, image.random)

        def first_windows(image: AugmentedImage) -> tuple[Array, Array]:
            anchors = window.anchors(image.copies(each / images.objects_per_image))
            moved = jittered(anchors, JITTER, image.random)
            places = random_background(
                image.photo, window.aspect, image.min_size, each, BACKGROUND_OVERLAP, image.random
            )
            return cut(image, *moved), cut(image, places)

        def false_alarms(image: AugmentedImage, found: Boxes) -> Array:
            false = found[is_background(found, image.photo, BACKGROUND_OVERLAP)]
            return cut(image, false[:FALSE_ALARMS_PER_IMAGE])

        parts = zip(*images.map(first_windows, count, "cutting"), strict=True)
        positives, typical = (np.concatenate(part) for part in parts)
        if not len(typical):
            raise InputError("The photos show no background. Add a folder of `negatives`.")
        negatives = [typical]
        for trees in (self.trees // 8, self.trees // 2):
            cascade.fit(positives, np.concatenate(negatives), typical, max(1, trees), self.seed)
            negatives += self.mine(proposer, images, mined, false_alarms)
        cascade.fit(positives, np.concatenate(negatives), typical, self.trees, self.seed)
        return proposer
