"""The saved model of a classify study: from images to class names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.classifiers.base import NOT_CALIBRATED, Classifier, reject_blanks, winning_labels
from hoglab.classifiers.calibration import by_class, probability, winning_values
from hoglab.component import Component, Count, require
from hoglab.data.images import as_image, read_image
from hoglab.data.pixel_range import PixelRange, is_sound
from hoglab.data.samples import DecodedFiles, ImageFiles, VectorRows, limit_size
from hoglab.errors import InputError
from hoglab.features.base import Feature
from hoglab.parallel import ordered_map

IMAGES_AT_ONCE = 256
MAX_HELD_SIDE = 640
"""A batch of larger images is not held in memory: each feature decodes them for itself."""


@dataclass(kw_only=True, eq=False)
class Labeller(Component):
    """`images` are RGB or grey arrays, or paths.

    A model on precomputed vectors takes a matrix instead, laid out as in the study's files; or,
    if it joins several features, a mapping from their names to matrices.
    """

    classes: list[str]

    def models(self) -> list["ImageClassifier"]:
        """The models that it consists of."""
        raise NotImplementedError

    @property
    def is_calibrated(self) -> bool:
        """True but for a model of format 1, which gives its classifier's own decision values."""
        raise NotImplementedError

    def decide(self, batch: Sequence[Any]) -> Array:
        """`decision_function` for samples that are checked and shrunk already."""
        raise NotImplementedError

    def tables(self) -> dict[str, int]:
        """The precomputed vectors that it reads, and their widths."""
        return {k: width for model in self.models() for k, width in model.feature.tables().items()}

    def decision_function(self, images: Any) -> Array:
        """Log-odds: (N,) for the second of two classes, and otherwise (N, classes)."""
        tables = self.tables()
        samples = _as_vectors(images, tables) if tables else _as_list(images)
        starts = range(0, len(samples), IMAGES_AT_ONCE)
        batches = (samples[start : start + IMAGES_AT_ONCE] for start in starts)
        if not tables:
            batches = (_loaded(batch, self.models()[0]) for batch in batches)
        return np.concatenate([self.decide(batch) for batch in batches] or [np.empty(0)])

    def predict(self, images: Any) -> list[str]:
        """The class name of each image."""
        return self.predict_with_scores(images)[0]

    def predict_with_scores(self, images: Any) -> tuple[list[str], Array]:
        """The class names, and the log-odds of each."""
        decisions = self.decision_function(images)
        return [self.classes[label] for label in winning_labels(decisions)], winning_values(
            decisions
        )

    def predict_proba(self, images: Any) -> Array:
        """Probabilities: a row for each image, and a column for each of `classes`."""
        if not self.is_calibrated:
            raise InputError(NOT_CALIBRATED)
        return probability(by_class(self.decision_function(images))).reshape(-1, len(self.classes))


@dataclass(kw_only=True, eq=False)
class ImageClassifier(Labeller):
    feature: Feature
    classifier: Classifier
    max_side: Count | None = None
    pixel_range: PixelRange | None = None
    """What is black and white in deep images, if it was trained on any."""

    def models(self) -> list["ImageClassifier"]:
        return [self]

    @property
    def is_calibrated(self) -> bool:
        return self.classifier.calibrator_ is not None

    def decide(self, batch: Sequence[Any]) -> Array:
        vectors = self.feature.transform(batch)
        return self.log_odds(self.raw_decisions(vectors), vectors)

    def raw_decisions(self, vectors: Array) -> Array:
        return reject_blanks(self.classifier.decisions(vectors), self.feature.is_blank(vectors))

    def log_odds(self, decisions: Array, vectors: Array) -> Array:
        """An offset must not let a blank image in, so those are rejected once more."""
        return reject_blanks(self.classifier.calibrated(decisions), self.feature.is_blank(vectors))

    def check(self) -> None:
        require(is_sound(self.pixel_range), "a rising pixel range")
        require(len(self.classes) == len(self.classifier.classes_), "a name for each class")
        require(self.feature.vector_length() in (None, self.classifier.n_features_in_), "one width")


def _as_list(images: Any) -> list[Any]:
    is_one_array = isinstance(images, np.ndarray) and (
        images.ndim == 2 or (images.ndim == 3 and images.shape[2] <= 4)
    )
    if is_one_array or isinstance(images, str) or not isinstance(images, Iterable):
        raise InputError("predict takes a list of images or paths. Put this one in a list.")
    return list(images)


def _loaded(images: Sequence[Any], model: ImageClassifier) -> Sequence[Image]:
    """Files keep their paths, as some features read what lies beside them."""
    max_side, pixel_range = model.max_side, model.pixel_range

    def load(image: Any) -> Image:
        convert = read_image if isinstance(image, str | Path) else as_image
        return limit_size(convert(image, pixel_range), max_side)

    if not all(isinstance(image, str | Path) for image in images):
        return list(ordered_map(load, images))
    if max_side is None or max_side > MAX_HELD_SIDE:
        return ImageFiles(images, max_side, pixel_range=pixel_range)
    return DecodedFiles(images, max_side, list(ordered_map(load, images)))


def _as_vectors(given: Any, widths: dict[str, int]) -> VectorRows:
    from hoglab.data.vectors import as_matrix

    named = given if isinstance(given, Mapping) else {next(iter(widths)): given}
    matrices = {name: np.asarray(named.get(name, ())) for name in widths}
    rows = next(iter(matrices.values())).shape[:1]
    if any(matrices[name].shape != (*rows, width) for name, width in widths.items()):
        wanted = ", ".join(f"'{name}': a matrix of {n} columns" for name, n in widths.items())
        raise InputError(
            "this model was trained on precomputed vectors, and cannot read images. In Python, "
            f"give `predict` {{{wanted}}}, with a row for each sample."
        )
    return VectorRows({name: as_matrix(matrix, f"'{name}'") for name, matrix in matrices.items()})
