"""A template of HOG cells, scored by any classifier."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Self

import numpy as np
from annotated_types import Ge
from numpy.lib.stride_tricks import sliding_window_view

from hoglab.arrays import Array, Boxes, Image
from hoglab.classifiers.base import Classifier
from hoglab.classifiers.svm import Svm
from hoglab.component import Count, Size
from hoglab.datasets.object_shape import ObjectShape
from hoglab.detection.correlation import correlate, project
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window, Windows
from hoglab.detection.window_scorer import WindowScorer
from hoglab.features.hog import centred_planes, glyphs, hog_planes
from hoglab.figures import Figure, Sheet
from hoglab.parallel import ordered_map

OBJECT_CELLS = (36, 64)
"""The least and most cells that an object covers, unless `height` is set."""
CANDIDATE_SHARE = 0.01
"""The floor under all scores lets this share of random backgrounds through."""
STRIP_CELLS = 50_000
"""A level is scanned in strips of about this many cells, so memory does not grow with it."""
BATCH = 500


@dataclass(kw_only=True, eq=False)
class HogScorer(WindowScorer):
    """Felzenszwalb's HOG, computed once for each level, under a template that moves a cell a step.

    A linear SVM is one correlation, and a classifier with `pca` one for each component. Any
    other classifier is given every window's vector, which is slow.
    """

    classifier: Classifier = field(default_factory=lambda: Svm(C=0.01))
    """What scores a window's HOG: any classifier, with its `kind` and settings."""
    cell: Count = 8
    """The side of a cell in pixels of the window."""
    height: Count | None = None
    """The object's height in the window, in pixels. By default it covers 36 to 64 cells."""
    context: Annotated[float, Ge(0)] = 1.0
    """Cells of surroundings on each side of the object. Training on crops leaves them out."""
    per_octave: Count = 8
    """Scales scanned for each doubling of size."""
    colour: bool = False
    """Whether to take each pixel's gradient from its strongest colour channel, which is slower."""

    def choose_window(self, shape: ObjectShape) -> Window:
        least, most = (cells * self.cell**2 for cells in OBJECT_CELLS)
        height = self.height or shape.object_size(least, most)[1]
        object_size = shape.aspect * height, height
        context = 2 * self.context * shape.has_context
        across, down = (max(2, round(side / self.cell + context)) for side in object_size)
        # A cell is normalised by its neighbours, whose votes come from half a cell farther out.
        margin = math.ceil(1.5 * self.cell) + 1
        return Window(
            size=(across * self.cell, down * self.cell),
            object_size=object_size,
            margin=margin,
            colour=self.colour and shape.colour,
        )

    @property
    def cells(self) -> Size:
        return self.window_.size[0] // self.cell, self.window_.size[1] // self.cell

    def fit(self, windows: Windows) -> Self:
        vectors = self.describe([windows.positives, *windows.negatives])
        positives = len(windows.positives)
        self.classifier.fit_indexed(vectors, (np.arange(len(vectors)) < positives).astype(int))
        random = vectors[positives : positives + len(windows.negatives[0])]
        floor = np.quantile(self.classifier.decisions(random), 1 - CANDIDATE_SHARE)
        self.floor_ = min(float(floor), 0.0)
        self.contrast_ = vectors[:positives].mean(axis=0) - random.mean(axis=0)
        return self

    def describe(self, sets: Sequence[Array]) -> Array:
        """A row of HOG for each window of each set."""

        def describe_batch(batch: Array) -> list[Array]:
            return [centred_planes(one, self.cell, self.cells, "felzenszwalb") for one in batch]

        batches = (part[at : at + BATCH] for part in sets for at in range(0, len(part), BATCH))
        vectors = np.empty((sum(map(len, sets)), 31, *self.cells[::-1]), np.float32)
        described = (planes for batch in ordered_map(describe_batch, batches) for planes in batch)
        for index, planes in enumerate(described):
            vectors[index] = planes
        return vectors.reshape(len(vectors), -1)

    def scan(self, pyramid: Pyramid, threshold: float) -> Boxes:
        found = [np.empty((0, 5))]
        for scale in pyramid.scales(self.per_octave):
            size = pyramid.level_size(scale)
            for corner, planes in self._strips(pyramid.level(size)):
                scores = self.score_planes(planes)
                rows, columns = np.nonzero(scores >= np.float64(max(threshold, self.floor_)))
                corners = np.column_stack([columns, rows]) * self.cell + corner
                boxes = self.window_.boxes_at(corners, np.divide(size, pyramid.size))
                found.append(np.column_stack([boxes, scores[rows, columns]]))
        return np.vstack(found)

    def score_planes(self, planes: Array) -> Array:
        """The classifier's decision value for the template at each (row, column)."""
        classifier, pca = self.classifier, self.classifier.pca_
        if pca:
            projections = project(planes, self._as_planes(pca.axes_)) - pca.axes_ @ pca.mean_
            scores = classifier.decide(projections.reshape(-1, len(pca.axes_)))
            return scores.reshape(projections.shape[:2])
        if isinstance(classifier, Svm) and classifier.kernel == "linear":
            return correlate(planes, self._as_planes(classifier.weights_)) + classifier.bias_
        views = sliding_window_view(planes, (31, *self.cells[::-1]))[0]
        return np.array([classifier.decide(row.reshape(len(row), -1)) for row in views])

    def figures(self) -> list[Figure]:
        if isinstance(self.classifier, Svm) and self.classifier.kernel == "linear":
            pca, weights = self.classifier.pca_, self.classifier.weights_
            planes = self._as_planes(weights @ pca.axes_ if pca else weights)
            caption = "The learned template: edges that speak for the object, and against it."
        else:
            planes = self._as_planes(self.contrast_)
            caption = "Edges that are stronger on the object than on backgrounds, and weaker."
        return [Sheet("template", caption, [glyphs(planes), glyphs(-planes)], ["for", "against"])]

    def _as_planes(self, vectors: Array) -> Array:
        return vectors.reshape(*vectors.shape[:-1], 31, *self.cells[::-1])

    def _strips(self, level: Image) -> Iterator[tuple[tuple[int, int], Array]]:
        """The first pixel and the HOG of each strip. An object may reach a cell past the edge."""
        size = np.array(level.shape[1::-1])
        room = np.maximum(size - self.window_.object_size, 0)
        places = (room / self.cell).astype(int) + 3
        columns, rows = (places + self.cells - 1).tolist()
        left, top = ((size - np.array([columns, rows]) * self.cell) // 2).tolist()
        step = max(STRIP_CELLS // columns, 3 * self.cells[1])
        for first in range(0, places[1], step):
            corner = left, top + first * self.cell
            cells = columns, min(step + self.cells[1] - 1, rows - first)
            yield corner, hog_planes(level, self.cell, corner, cells, "felzenszwalb")
