"""Antiface detectors at every pixel of every level, under any classifier of their responses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.classifiers.acceptance import Sequential
from hoglab.classifiers.base import Classifier
from hoglab.classifiers.bayes import NaiveBayes
from hoglab.compiled import kernel
from hoglab.component import Count, Share, fitted, require
from hoglab.detection.correlation import correlate
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window, Windows
from hoglab.detection.window_scorer import WindowScorer
from hoglab.errors import InputError
from hoglab.features.antifaces import Antifaces
from hoglab.figures import Figure

if TYPE_CHECKING:
    from hoglab.datasets.object_shape import ObjectShape

OBJECT_AREA = 19 * 19
CANDIDATE_SHARE = 0.002
"""The floor under all scores lets this share of random backgrounds through."""
UNSCORED = -1e9
"""The score of a window that is blank or not shortlisted."""
STRIP_PLACES = 50_000
"""A level is scanned in strips of about this many windows, so memory does not grow with it."""
DENSE_SHARE = 0.5
"""While more of the windows than this survive, correlating everywhere is the quicker way."""


@dataclass(kw_only=True, eq=False)
class AntifaceScorer(WindowScorer):
    """The `sequential` classifier leaves a window at its first rejection. For any other, every
    detector is correlated with the whole level. Blank windows are never candidates.
    """

    feature: Antifaces = field(default_factory=lambda: Antifaces(smoothness=0.001, min_contrast=8))
    """The detectors. Their `size` is the window's; by default it has about 19x19 pixels."""
    classifier: Classifier = field(default_factory=Sequential)
    """What scores a window's responses: `sequential`, `vote`, `bayes`, `svm` or any other."""
    shortlist: Share | None = None
    """For a slow classifier: the share of background that a naive Bayes filter passes to it."""
    per_octave: Count = 4
    """Scales scanned for each doubling of size."""
    rounds: Count = 1
    """Rounds of training, with hard negative mining in between; 1 means no mining."""

    gate_: NaiveBayes | None = fitted(default=None)
    """With `shortlist`: only windows to which it gives `min_odds_` reach the classifier."""
    min_odds_: float = fitted(default=0.0)

    def choose_window(self, shape: "ObjectShape") -> Window:
        derived = shape.object_size(OBJECT_AREA, OBJECT_AREA)
        width, height = self.feature.size or (max(round(side), 2) for side in derived)
        return Window(size=(width, height), object_size=(width, height), colour=False)

    def fit(self, windows: Windows) -> Self:
        responses = self.describe([windows.positives, *windows.negatives])
        labels = (np.arange(len(responses)) < len(windows.positives)).astype(int)
        random = slice(len(windows.positives), len(windows.positives) + len(windows.negatives[0]))
        # Each classifier learns from the windows that will reach it in a scan.
        reached = ~self.feature.is_blank(responses)
        if self.shortlist:
            _check_both_classes(labels[reached])
            self.gate_ = NaiveBayes().fit_indexed(responses[reached], labels[reached])
            odds = np.where(reached, self.gate_.decide(responses), UNSCORED)
            self.min_odds_ = float(np.quantile(odds[random], 1 - self.shortlist, method="lower"))
            reached &= odds >= self.min_odds_
        _check_both_classes(labels[reached])
        self.classifier.fit_indexed(responses[reached], labels[reached])
        scores = self._scores(responses)
        floor = np.quantile(scores[random], 1 - CANDIDATE_SHARE, method="higher")
        self.floor_ = float(max(floor, scores[reached].min()))
        return self

    def describe(self, sets: Sequence[Array]) -> Array:
        """Learns the detectors from the first set, which holds the positives."""
        self.feature.fit(list(sets[0]), np.ones(len(sets[0]), int))
        return self.feature.transform([patch for some in sets for patch in some])

    def scan(self, pyramid: Pyramid, threshold: float) -> Boxes:
        alone = not (self.classifier.pca or self.shortlist)
        early_exit = alone and isinstance(self.classifier, Sequential)
        search = self.run_cascade if early_exit else self.run_all_detectors
        found = [np.empty((0, 5))]
        for scale in pyramid.scales(self.per_octave):
            size = pyramid.level_size(scale)
            for top, strip in self._strips(pyramid.level(size)):
                places, scores = search(strip, max(threshold, self.floor_))
                rows, columns = np.divmod(places, size[0] - self.window_.size[0] + 1)
                corners = np.column_stack([columns, rows + top])
                boxes = self.window_.boxes_at(corners, np.divide(size, pyramid.size))
                found.append(np.column_stack([boxes, scores]))
        return np.vstack(found)

    def run_all_detectors(self, grey: Image, threshold: float) -> tuple[Array, Array]:
        """The windows that score at least `threshold`, counted row by row, and their scores."""
        pixels, gains = self._pixels_and_gains(grey)
        responses = np.empty((self.feature.detectors, *gains.shape), np.float32)
        for detector, response in zip(self.feature.detectors_, responses, strict=True):
            np.multiply(correlate(pixels[None], detector[None]), gains, out=response)
        responses = responses.reshape(len(responses), -1)
        places = np.flatnonzero((gains.ravel() > 0) & self._shortlisted(responses.T))
        scores = self.classifier.decisions(responses.take(places, axis=1).T)
        kept = scores >= np.float64(threshold)
        return places[kept], scores[kept]

    def run_cascade(self, grey: Image, threshold: float) -> tuple[Array, Array]:
        """As `run_all_detectors` for the sequential rule, without the work that cannot matter."""
        rule = self.classifier
        assert isinstance(rule, Sequential)
        detectors = self.feature.detectors_ / rule.spreads_[:, None, None]
        pixels, gains = self._pixels_and_gains(grey)
        limit = np.float32(rule.scale_ - threshold + 1e-4)  # Rounding is settled at the end.
        largest = np.where(gains > 0, np.float32(0), np.finfo(np.float32).max)
        while len(detectors) and np.count_nonzero(largest <= limit) > DENSE_SHARE * largest.size:
            sizes = np.abs(correlate(pixels[None], detectors[:1]) * gains)
            largest, detectors = np.maximum(largest, sizes), detectors[1:]
        by_column = detectors.transpose(0, 2, 1).reshape(-1, np.prod(self.window_.size))
        _follow_survivors(pixels, gains, np.ascontiguousarray(by_column), limit, largest)
        places = np.flatnonzero(largest <= limit)
        scores = rule.scale_ - largest.ravel()[places]
        kept = scores >= np.float64(threshold)
        return places[kept], scores[kept]

    def figures(self) -> list[Figure]:
        return [self.feature.sheet()]

    def check(self) -> None:
        require((self.gate_ is None) == (self.shortlist is None), "a gate for a shortlist")
        require(self.feature.detectors_.shape[:0:-1] == self.window_.size, "a window that fits")
        for classifier in filter(None, (self.classifier, self.gate_)):
            require(classifier.n_features_in_ == self.feature.detectors, "classifiers that fit")

    def _shortlisted(self, responses: Array) -> Array | bool:
        return self.gate_ is None or self.gate_.decide(responses) >= self.min_odds_

    def _scores(self, responses: Array) -> Array:
        reached = ~self.feature.is_blank(responses) & self._shortlisted(responses)
        scores = np.full(len(responses), UNSCORED)
        scores[reached] = self.classifier.decisions(responses[reached])
        return scores

    def _pixels_and_gains(self, grey: Image) -> tuple[Array, Array]:
        """Centred pixels, and one over each window's norm from running sums; 0 if it is blank.

        Detectors have zero mean, so a window's own mean need not be taken from its pixels.
        """
        sums, squares = cv2.integral2(grey, sdepth=cv2.CV_64F)
        gains = _gains(sums, squares, *self.window_.size, self.feature.min_contrast)
        return np.subtract(grey, 128, dtype=np.float32), gains

    def _strips(self, level: Image) -> Iterator[tuple[int, Image]]:
        width, height = self.window_.size
        step = max(STRIP_PLACES // level.shape[1], height)
        if level.shape[1] >= width:
            for top in range(0, len(level) - height + 1, step):
                yield top, level[top : top + step + height - 1]


def _check_both_classes(labels: Array) -> None:
    if labels.all() or not labels.any():
        raise InputError(
            "antifaces: no windows of one class are left to learn from. "
            "Lower feature.min_contrast, or raise shortlist."
        )


@kernel
def _gains(sums: Array, squares: Array, width: int, height: int, min_contrast: float) -> Array:
    gains = np.empty((len(sums) - height, sums.shape[1] - width), np.float32)
    area = width * height
    min_energy = np.float32(min_contrast**2 * area)
    for y in range(len(gains)):
        total = sums[y + height] - sums[y]
        energy = squares[y + height] - squares[y]
        total_right, energy_right = total[width:], energy[width:]
        for x in range(gains.shape[1]):
            squared_mean = (total_right[x] - total[x]) ** 2 / area
            deviation = np.float32(energy_right[x] - energy[x] - squared_mean)
            gain = np.float32(1) / np.sqrt(max(deviation, min_energy))
            gains[y, x] = gain if deviation >= min_energy else np.float32(0)
    return gains


@kernel
def _follow_survivors(
    pixels: Array, gains: Array, detectors: Array, limit: np.float32, largest: Array
) -> None:
    """Raise each window's `largest` response detector by detector, until it passes `limit`.

    A row of windows is laid out column by column, like `detectors`. Each window is then one
    contiguous run, and its response one vectorised loop. The next row's runs start one place on,
    so each column's new pixel replaces the oldest of its neighbour.
    """
    height = len(pixels) - len(gains) + 1
    runs = np.empty(pixels.shape[1] * height + len(gains), np.float32)
    for y in range(len(gains)):
        for line in range(y + height - 1 if y else 0, y + height):
            for x in range(pixels.shape[1]):
                runs[np.uint64(x * height + line)] = pixels[line, x]
        for x in range(gains.shape[1]):
            start = np.uint64(x * height + y)
            for detector in range(len(detectors)):
                if largest[y, x] > limit:
                    break
                response = np.float32(0)
                for at in range(np.uint64(detectors.shape[1])):
                    response += detectors[detector, at] * runs[start + at]
                largest[y, x] = max(largest[y, x], abs(response) * gains[y, x])
