"""A template of HOG cells, scored by any classifier."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Annotated, Final, NamedTuple, Self

import numpy as np
from annotated_types import Ge
from numpy.lib.stride_tricks import sliding_window_view

from hoglab.arrays import Array, Boxes, Image
from hoglab.classifiers.base import Classifier
from hoglab.classifiers.svm import Svm
from hoglab.component import Count, Positive, Size, constant, fitted, require
from hoglab.data.images import to_grey
from hoglab.detection.correlation import correlate, project
from hoglab.detection.hog.hues import HUES, hue_planes
from hoglab.detection.pyramid import Pyramid, shared_levels
from hoglab.detection.window import Window, Windows
from hoglab.detection.window_scorer import WindowBank, WindowScorer
from hoglab.features.hog import NOISE, glyphs, hog_planes
from hoglab.figures import Figure, Sheet
from hoglab.parallel import ordered_map

if TYPE_CHECKING:
    from hoglab.datasets.object_shape import ObjectShape

HOG_VALUES: Final = 31
OBJECT_CELLS = (36, 64)
"""The fewest and most cells that an object covers, unless `height` is set."""
CANDIDATE_SHARE = 0.01
"""The floor under all scores lets this share of random backgrounds through."""
STRIP_CELLS = 50_000
"""A level is scanned in strips of about this many cells, so memory does not grow with it."""
BATCH = 500


class Strip(NamedTuple):
    corner: tuple[int, int]
    """Its first pixel in the level."""
    rows: int
    """The rows of cells on which a template may start. The next strip takes over from there."""
    planes: Array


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
    hues: bool | None = None
    """Whether to add each cell's colour to its HOG. By default, only with several classes."""

    noise: Positive = constant(NOISE)
    contrast_: Array = fitted("width")
    """The mean HOG of the objects, less that of the backgrounds."""

    def choose_window(self, shape: "ObjectShape") -> Window:
        smallest, largest = (cells * self.cell**2 for cells in OBJECT_CELLS)
        height = self.height or shape.object_size(smallest, largest)[1]
        object_size = shape.aspect * height, height
        context = 2 * self.context * shape.has_context
        across, down = (max(2, round(side / self.cell + context)) for side in object_size)
        # A cell is normalised by its neighbours, whose votes come from half a cell farther out.
        margin = math.ceil(1.5 * self.cell) + 1
        return Window(
            size=(across * self.cell, down * self.cell),
            object_size=object_size,
            margin=margin,
            colour=bool(self.colour or self.hues) and shape.colour,
        )

    def bank(self, shapes: Sequence["ObjectShape"]) -> WindowBank:
        several = len({shape.label for shape in shapes}) > 1
        hues = (several if self.hues is None else self.hues) and any(one.colour for one in shapes)
        return WindowScorer.bank(replace(self, hues=hues), shapes)

    @property
    def background_overlap(self) -> float:
        """A part of an object has its colour too, so parts must be among the negatives."""
        return 0.35 if self.hues and self.negative_overlap is None else super().background_overlap

    @property
    def cells(self) -> Size:
        return self.window_.size[0] // self.cell, self.window_.size[1] // self.cell

    @property
    def template_shape(self) -> tuple[int, int, int]:
        """Planes, rows and columns."""
        return HOG_VALUES + (HUES if self.hues else 0), self.cells[1], self.cells[0]

    @property
    def width(self) -> int:
        """The length of a window's vector."""
        return math.prod(self.template_shape)

    def planes(self, image: Image, corner: tuple[int, int], cells: Size) -> Array:
        """(planes, rows, columns) for `cells` (across, down) from the pixel `corner` on."""
        pixels = image if self.colour else to_grey(image)
        edges = hog_planes(pixels, self.cell, corner, cells, "felzenszwalb", self.noise)
        if not self.hues:
            return edges
        return np.concatenate([edges, hue_planes(image, self.cell, corner, cells)])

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
        corner = self.window_.margin, self.window_.margin

        def describe_batch(batch: Array) -> list[Array]:
            return [self.planes(window, corner, self.cells) for window in batch]

        batches = (part[at : at + BATCH] for part in sets for at in range(0, len(part), BATCH))
        vectors = np.empty((sum(map(len, sets)), *self.template_shape), np.float32)
        described = (planes for batch in ordered_map(describe_batch, batches) for planes in batch)
        for index, planes in enumerate(described):
            vectors[index] = planes
        return vectors.reshape(len(vectors), -1)

    def scan(self, pyramid: Pyramid, threshold: float) -> Boxes:
        return self.scan_together([self], [pyramid], threshold)[0]

    @classmethod
    def scan_together(
        cls, scorers: Sequence[Self], pyramids: Sequence[Pyramid], threshold: float
    ) -> list[Boxes]:
        """Each level's HOG is computed once, for all the templates."""
        pyramid, found = pyramids[0], [[np.empty((0, 5))] for _ in scorers]
        for size, users in shared_levels(pyramids, scorers[0].per_octave).items():
            scale = np.divide(size, pyramid.size)
            for strip in _strips(pyramid.level(size), [scorers[index] for index in users]):
                for index in users:
                    found[index].append(scorers[index]._scan_strip(strip, scale, threshold))
        return list(map(np.vstack, found))

    def score_planes(self, planes: Array) -> Array:
        """The classifier's decision value for the template at each (row, column)."""
        classifier, pca = self.classifier, self.classifier.pca_
        if pca:
            projections = project(planes, self._as_planes(pca.axes_)) - pca.axes_ @ pca.mean_
            scores = classifier.decide(projections.reshape(-1, len(pca.axes_)))
            return scores.reshape(projections.shape[:2])
        if isinstance(classifier, Svm) and classifier.kernel == "linear":
            return correlate(planes, self._as_planes(classifier.weights_)) + classifier.bias_
        views = sliding_window_view(planes, self.template_shape)[0]
        return np.array([classifier.decide(row.reshape(len(row), -1)) for row in views])

    def figures(self) -> list[Figure]:
        if isinstance(self.classifier, Svm) and self.classifier.kernel == "linear":
            pca, weights = self.classifier.pca_, self.classifier.weights_
            planes = self._as_planes(weights @ pca.axes_ if pca else weights)
            caption = "The learned template: edges that speak for the object, and against it."
        else:
            planes = self._as_planes(self.contrast_)
            caption = "Edges that are stronger on the object than on backgrounds, and weaker."
        edges = planes[:HOG_VALUES]
        return [Sheet("template", caption, [glyphs(edges), glyphs(-edges)], ["for", "against"])]

    def check(self) -> None:
        require(self.classifier.n_features_in_ == self.width, "a classifier that fits the window")

    def _as_planes(self, vectors: Array) -> Array:
        return vectors.reshape(*vectors.shape[:-1], *self.template_shape)

    def _scan_strip(self, strip: Strip, scale: Array, threshold: float) -> Boxes:
        planes = strip.planes[:, : strip.rows + self.cells[1] - 1]
        if planes.shape[1] < self.cells[1]:
            return np.empty((0, 5))
        scores = self.score_planes(planes)
        rows, columns = np.nonzero(scores >= np.float64(max(threshold, self.floor_)))
        corners = np.column_stack([columns, rows]) * self.cell + strip.corner
        return np.column_stack([self.window_.boxes_at(corners, scale), scores[rows, columns]])


def _strips(level: Image, scorers: Sequence[HogScorer]) -> Iterator[Strip]:
    """The HOG of a level, for these templates. An object may reach a cell past the edge."""
    cell, size = scorers[0].cell, np.array(level.shape[1::-1])
    templates = np.array([scorer.cells for scorer in scorers])
    room = np.maximum(size - [scorer.window_.object_size for scorer in scorers], 0)
    columns, rows = ((room / cell).astype(int) + 2 + templates).max(axis=0).tolist()
    left, top = ((size - np.array([columns, rows]) * cell) // 2).tolist()
    shortest, tallest = int(templates[:, 1].min()), int(templates[:, 1].max())
    step = max(STRIP_CELLS // columns, 3 * tallest)
    for first in range(0, rows - shortest + 1, step):
        corner, cells = (left, top + first * cell), (columns, min(step + tallest - 1, rows - first))
        yield Strip(corner, step, scorers[0].planes(level, corner, cells))
