"""The windows that a network trains on: jittered objects, and the proposals it finds hardest."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import overlaps
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.detection.channels.augmentation import jittered
from hoglab.detection.channels.augmented_images import AugmentedImage
from hoglab.detection.channels.recipes import Recipe
from hoglab.detection.channels.refiner import OFFSETS, SCORE, Refiner

WRONG, RIGHT = 0.4, 0.65
"""The wanted answer rises from no to yes between these IoUs with a true box."""
UNLABELLED_ODDS = -3.0
"""The log of the chance that an object in a labelled photo has no box."""
FALSE_ALARMS_PER_IMAGE = 24


class Examples(NamedTuple):
    windows: Array
    overlaps: Array
    """The IoU with the nearest true box."""
    offsets: Array
    labels: Array
    """That box's offsets, and its class."""
    doubtful: Array
    """Whether it counts as background, but may be an object that has no box."""
    errors: Array
    """How wrong the last answer to it was, from 0 to 1."""

    @classmethod
    def join(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Array) -> "Examples":
        return Examples(*(column[rows] for column in self))

    def score_errors(self, scores: Array, trusting: bool) -> Array:
        """Probabilities less the right ones. If `trusting`, a doubtful one yields to its score."""
        labelled = np.clip((self.overlaps - WRONG) / (RIGHT - WRONG), 0, 1)
        wanted = np.where(self.doubtful & trusting, _sigmoid(scores + UNLABELLED_ODDS), labelled)
        return _sigmoid(scores) - wanted


def placed_examples(
    refiner: Refiner, image: AugmentedImage, recipe: Recipe, objects: float
) -> list[Examples]:
    """Jittered objects, and one random background, since an easy task may have no false alarm."""
    photo, random, parts = image.photo, image.random, []
    for share, jitter in recipe.jitters:
        boxes = photo.boxes[image.sample_objects(share * objects)]
        parts.append(_examples(refiner, image, *jittered(refiner.anchors(boxes), jitter, random)))
    anywhere = random_background(photo, refiner.window.aspect, image.min_size, 1, WRONG, random)
    return [*parts, _examples(refiner, image, anywhere)]


def hardest_examples(
    refiner: Refiner, image: AugmentedImage, recipe: Recipe, proposals: Boxes, share: float
) -> Examples:
    """A `share` of an image's usual number: by the cascade at first, then by the network."""
    (network,) = refiner.networks
    is_trained = hasattr(network, "weights_")
    noise = recipe.ranking_noise * image.random.gumbel(size=len(proposals))
    proposals = proposals[np.argsort(-proposals[:, 4] - noise)]
    anchors = refiner.anchors(_outside_ignored(proposals, image))
    anchors = anchors[: FALSE_ALARMS_PER_IMAGE * (4 if is_trained else 2)]
    examples = _examples(refiner, image, anchors)
    if is_trained:
        outputs = network.predict(examples.windows)
        best = np.argsort(-outputs[:, SCORE])[: recipe.second_pass]
        regressed = refiner.regressed(anchors[best], outputs[best, OFFSETS])
        second = _examples(refiner, image, _outside_ignored(regressed, image))
        scores = np.r_[outputs[:, SCORE], network.predict(second.windows)[:, SCORE]]
        examples = Examples.join([examples, second])
        examples.errors[:] = abs(examples.score_errors(scores, trusting=True))
    ranked = np.argsort(-examples.errors, kind="stable")
    near = examples.overlaps[ranked] >= recipe.positive_from
    hits, false_alarms = (math.ceil(share * n) for n in (recipe.hits, FALSE_ALARMS_PER_IMAGE))
    return examples.take(np.r_[ranked[near][:hits], ranked[~near][:false_alarms]])


def _outside_ignored(boxes: Boxes, image: AugmentedImage) -> Boxes:
    return boxes[is_background(boxes, image.photo.select(slice(0)), 0.2)]


def _examples(
    refiner: Refiner, image: AugmentedImage, boxes: Boxes, angles: Array | None = None
) -> Examples:
    anchors, count, truth = refiner.anchors(boxes), len(boxes), image.photo.boxes
    best, offsets = np.zeros(count), np.zeros((count, 4))
    labels, doubtful = np.zeros(count, int), np.zeros(count, bool)
    if count and len(truth):
        shared = overlaps(anchors, refiner.anchors(truth))
        best, nearest = shared.max(axis=1), shared.argmax(axis=1)
        offsets, labels = refiner.offsets(anchors, truth[nearest]), image.photo.labels[nearest]
        apart = (best < 0.25) & (overlaps(anchors, truth, "smaller").max(axis=1) < 0.8)
        doubtful = apart & image.may_hide_objects
    windows = refiner.describe(image.channels, anchors, angles)
    return Examples(windows, best, offsets, labels, doubtful, np.full(count, 0.3))


def _sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
