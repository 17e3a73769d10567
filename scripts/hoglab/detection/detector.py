"""The model that a detect study saves, and that `hoglab.load` returns."""

import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from annotated_types import MinLen

from hoglab.arrays import Boxes
from hoglab.component import Component, Positive, require
from hoglab.data.clips import find_files
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.data.images import as_image, read_image
from hoglab.data.photos import UNNAMED_CLASS
from hoglab.data.pixel_range import PixelRange, is_sound
from hoglab.detection.detections import Detections
from hoglab.detection.nms import suppress
from hoglab.detection.postprocessing import Postprocessor
from hoglab.detection.scorer import Scorer
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, single_threaded_blas


@dataclass(kw_only=True, eq=False)
class Detector(Component):
    """A fitted scorer with its classes and thresholds. One detector serves many threads at once.

    An image is a path, a Pillow image, or an array that is grey or RGB. `threshold` and
    `min_size` apply to every class, in place of its own; a threshold of `-inf` gives every
    candidate. A box may reach past the image's edge.
    """

    scorer: Scorer
    classes: Annotated[list[str], MinLen(1)] = field(default_factory=lambda: [UNNAMED_CLASS])
    category_ids: dict[str, int] = field(default_factory=dict)
    """COCO's number for each class, if the training annotations had any."""
    min_size: Positive | None = None
    """The minimum object height to scan for, in pixels. By default each class has its own."""
    postprocessor: Postprocessor = field(default_factory=Postprocessor)
    pixel_range: PixelRange | None = None
    """What is black and white in deep images, if it was trained on any."""

    @property
    def thresholds(self) -> dict[str, float]:
        """The default threshold of each class."""
        thresholds = np.broadcast_to(self.postprocessor.thresholds, len(self.classes))
        return dict(zip(self.classes, thresholds.tolist(), strict=True))

    def predict(
        self, inputs: Any, threshold: float | None = None, min_size: float | None = None
    ) -> list[Detections]:
        """The detections in each image, on all threads: of an image, a folder or a list."""

        def in_image(image: Any) -> Detections:
            path = image if isinstance(image, Path) else None
            return Detections.of(self.detect(image, threshold, min_size), self.classes, path)

        with single_threaded_blas():
            return list(ordered_map(in_image, _each_image(inputs)))

    def detect(
        self, image: Any, threshold: float | None = None, min_size: float | None = None
    ) -> Boxes:
        """(N, 5) x, y, width, height and score, best first.

        A detector of several classes adds a sixth column, the index into `classes`.
        """
        if threshold is not None and math.isnan(threshold):
            raise InputError("threshold is NaN. Give a number, or -inf for every candidate.")
        candidates = self.candidates(image, min_size, self.postprocessor.raw_threshold(threshold))
        found = self.postprocessor.apply(candidates, threshold)
        return found if len(self.classes) > 1 else found[:, :5]

    def candidates(
        self, image: Any, min_size: float | None = None, raw_threshold: float = -math.inf
    ) -> Boxes:
        """(N, 6) boxes, raw scores and classes, best first, suppressed within each class."""
        min_size = self.min_size if min_size is None else min_size
        if min_size is not None and not 1 <= min_size < math.inf:
            raise InputError(f"min_size is {min_size}. Give an object height of 1 px or more.")
        load = read_image if _is_path(image) else as_image
        found = self.scorer.candidates(load(image, self.pixel_range), min_size, raw_threshold)
        return suppress(found, self.scorer.suppression, self.scorer.overlap)

    def check(self) -> None:
        count, postprocessor = len(self.classes), self.postprocessor
        require(is_sound(self.pixel_range), "a rising pixel range")
        require(len(set(self.classes)) == count, "distinct classes")
        require(self.scorer.class_count() <= count, "known classes")
        for values in (postprocessor.slopes, postprocessor.offsets, postprocessor.thresholds):
            require(len(values) in (1, count), "a calibration and a threshold for each class")


def _is_path(image: Any) -> bool:
    return isinstance(image, str | os.PathLike)


def _each_image(inputs: Any) -> Iterator[Any]:
    is_array = hasattr(inputs, "shape") and len(inputs.shape) in (2, 3)
    is_one = is_array or _is_path(inputs) or not isinstance(inputs, Iterable)
    for image in [inputs] if is_one else inputs:
        yield from find_files([image], IMAGE_SUFFIXES, "images") if _is_path(image) else [image]
