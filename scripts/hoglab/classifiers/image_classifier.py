"""The saved model of a classify study: from images to class names."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, winning_labels
from hoglab.component import Component
from hoglab.data.images import as_image
from hoglab.data.samples import ImageFiles, limit_size
from hoglab.errors import InputError
from hoglab.features.base import Feature

IMAGES_AT_ONCE = 256


@dataclass(kw_only=True, eq=False)
class Labeller(Component):
    """`images` is a sequence of RGB or grey arrays, or of paths."""

    classes: list[str]

    def decision_function(self, images: Sequence[Any]) -> Array:
        raise NotImplementedError

    def predict(self, images: Sequence[Any]) -> list[str]:
        """The class name of each image."""
        return self.predict_with_scores(images)[0]

    def predict_with_scores(self, images: Sequence[Any]) -> tuple[list[str], Array]:
        """The class names, and the decision value in favour of each."""
        if isinstance(images, str | Path):
            raise InputError("predict takes a list of images or paths. Put this one in a list.")
        if not len(images):
            return [], np.empty(0)
        decisions = self.decision_function(images)
        return [self.classes[label] for label in winning_labels(decisions)], confidence(decisions)


@dataclass(kw_only=True, eq=False)
class ImageClassifier(Labeller):
    feature: Feature
    classifier: Classifier
    max_side: int | None = None

    def decision_function(self, images: Sequence[Any]) -> Array:
        starts = range(0, len(images), IMAGES_AT_ONCE)
        batches = (self._prepared(images[start : start + IMAGES_AT_ONCE]) for start in starts)
        return np.concatenate(
            [self.classifier.decision_function(self.feature.transform(batch)) for batch in batches]
        )

    def _prepared(self, images: Any) -> Any:
        if isinstance(images, ImageFiles):
            return ImageFiles(images.paths, self.max_side)
        if isinstance(images[0], str | Path):
            return ImageFiles(images, self.max_side)
        if self.feature.takes_vectors:
            return images
        if isinstance(images, np.ndarray) and (images.ndim == 2 or images.shape[2:] == (3,)):
            raise InputError("predict takes a list of images. Put this one in a list.")
        return [limit_size(as_image(image), self.max_side) for image in images]


def confidence(decisions: Array) -> Array:
    """The decision value in favour of the winning class."""
    return np.abs(decisions) if decisions.ndim == 1 else decisions.max(axis=1)
