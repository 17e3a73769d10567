"""Boosted decision trees on features quantised to bytes.

Each tree is one Newton step on the logistic loss (Friedman, Hastie and Tibshirani 2000), which,
unlike AdaBoost's, does not let a few wrong labels take over. Splits come from histograms of a
random share of the features, over a sample of the rows drawn in proportion to their errors.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Final, NamedTuple

import numpy as np
from annotated_types import Ge, Gt, Le

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier
from hoglab.compiled import kernel
from hoglab.component import Count, Positive, fitted, require
from hoglab.parallel import ordered_map, progress, thread_count

BINS: Final = 256
ROWS_FOR_A_TREE = 6000
MIN_FEATURES_TRIED = 32
RIDGE = 2.0
"""Added to a leaf's curvature, so that a leaf of few samples says little."""
LARGEST_STEP = 2.0
WORK_FOR_A_THREAD = 500_000
"""Histogram entries below which starting a thread costs more than it saves."""


class Forest(NamedTuple):
    """Complete binary trees. Node n sends a value at most its threshold to 2n + 1, else 2n + 2."""

    features: Array
    """int32, (trees, 2^depth - 1)."""
    thresholds: Array
    """uint8, (trees, 2^depth - 1)."""
    leaves: Array
    """float32, (trees, 2^depth)."""

    def votes(self, codes: Array) -> Array:
        """Each tree's value for each row of bytes: (rows, trees)."""
        columns = np.ascontiguousarray(codes.T)
        return np.transpose([_leaf_values(columns, *tree) for tree in zip(*self, strict=True)])


def boost(
    codes: Array,
    positive: Array,
    *,
    trees: int,
    depth: int,
    rate: float,
    feature_share: float,
    seed: int = 0,
) -> Forest:
    """Fit to uint8 rows and their boolean labels. The trees' sum estimates the log-odds."""
    random = np.random.default_rng(seed)
    columns = np.ascontiguousarray(codes.T)
    width, count = columns.shape
    tried = min(width, max(MIN_FEATURES_TRIED, round(feature_share * width)))
    scores = np.zeros(count, np.float32)
    grown = []
    for _ in progress(range(trees), "boosting"):
        probability = 0.5 + 0.5 * np.tanh(scores / 2)
        error = positive - probability
        size = np.abs(error) + 1e-6
        chance = np.minimum(1, size * ROWS_FOR_A_TREE / size.sum())
        rows = np.flatnonzero(random.random(count, np.float32) < chance)
        moments = (
            np.column_stack([error[rows], (probability * (1 - probability))[rows]])
            / chance[rows, None]
        )
        choices = [random.choice(width, tried, replace=False) for _ in range(depth)]
        features, thresholds, steps = _grow(columns, rows.astype(np.uint32), moments, choices)
        grown.append((features, thresholds, (rate * steps).astype(np.float32)))
        scores += _leaf_values(columns, *grown[-1])
    return Forest(*(np.array(part) for part in zip(*grown, strict=True)))


def _grow(
    columns: Array, rows: Array, moments: Array, choices: list[Array]
) -> tuple[Array, Array, Array]:
    """One tree, a level at a time. `moments` holds each row's error and curvature."""
    nodes = np.zeros(len(rows), np.uint32)
    features, thresholds = [], []
    for level, choice in enumerate(choices):
        threads = min(thread_count(), 1 + len(rows) * len(choice) // WORK_FOR_A_THREAD)
        search = partial(_best_splits, columns, rows, moments, nodes, 2**level)
        parts = (ordered_map if threads > 1 else map)(search, np.array_split(choice, threads))
        gains, cuts = (np.concatenate(part) for part in zip(*parts, strict=True))
        best = gains.argmax(axis=0)
        features.append(choice[best].astype(np.int32))
        thresholds.append(cuts[best, np.arange(2**level)])
        nodes = 2 * nodes + (columns[features[-1][nodes], rows] > thresholds[-1][nodes])
    error, curvature = (np.bincount(nodes, moment, 2 ** len(choices)) for moment in moments.T)
    steps = np.clip(error / (curvature + RIDGE), -LARGEST_STEP, LARGEST_STEP)
    return np.concatenate(features), np.concatenate(thresholds), steps


@kernel
def _best_splits(
    columns: Array, rows: Array, moments: Array, nodes: Array, node_count: int, choice: Array
) -> tuple[Array, Array]:
    """The best gain and its threshold, for each chosen feature and each node."""
    gains = np.full((len(choice), node_count), -1.0)
    cuts = np.zeros((len(choice), node_count), np.uint8)
    histogram = np.empty((node_count, BINS, 2))
    for index, feature in enumerate(choice):
        values = columns[feature]
        histogram[:] = 0
        for sample in range(len(rows)):
            node, value = nodes[sample], values[rows[sample]]
            histogram[node, value, 0] += moments[sample, 0]
            histogram[node, value, 1] += moments[sample, 1]
        for node in range(node_count):
            error, curvature = histogram[node, :, 0].sum(), histogram[node, :, 1].sum()
            left_error = left_curvature = 0.0
            for cut in range(BINS):
                left_error += histogram[node, cut, 0]
                left_curvature += histogram[node, cut, 1]
                gain = left_error**2 / (left_curvature + RIDGE)
                gain += (error - left_error) ** 2 / (curvature - left_curvature + RIDGE)
                if gain > gains[index, node]:
                    gains[index, node], cuts[index, node] = gain, cut
    return gains, cuts


@kernel
def _leaf_values(columns: Array, features: Array, thresholds: Array, leaves: Array) -> Array:
    values = np.empty(columns.shape[1], np.float32)
    for row in range(len(values)):
        node = 0
        while node < len(features):
            node = 2 * node + 1 + (columns[features[node], row] > thresholds[node])
        values[row] = leaves[node - len(features)]
    return values


@dataclass(kw_only=True, eq=False)
class BoostedTrees(Classifier):
    """Boosted decision trees; with more than two classes, each against all the others."""

    trees: Count = 512
    """How many trees to add up."""
    depth: Annotated[int, Ge(1), Le(8)] = 2
    """The depth of each tree."""
    rate: Positive = 0.2
    """The learning rate, or shrinkage: the share of its best step that each tree takes."""
    feature_share: Annotated[float, Gt(0), Le(1)] = 1 / 16
    """The share of the features tried at each level of a tree; at least 32 are."""

    low_: Array = fitted("reduced_width")
    bin_width_: Annotated[Array, Gt(0)] = fitted("reduced_width")
    forests_: list[Forest] = fitted()

    def learn(self, vectors: Array, labels: Array) -> None:
        self.low_ = vectors.min(axis=0)
        span = vectors.max(axis=0) - self.low_
        self.bin_width_ = np.where(span > 0, span / BINS, 1)
        codes = self._quantise(vectors)
        settings = {name: value for name, value in self.settings().items() if name != "pca"}
        classes = range(labels.max() + 1) if labels.max() > 1 else [1]
        self.forests_ = [boost(codes, labels == label, **settings) for label in classes]

    def decide(self, vectors: Array) -> Array:
        codes = self._quantise(vectors)
        sums = [forest.votes(codes).sum(axis=1) for forest in self.forests_]
        return sums[0] if len(sums) == 1 else np.column_stack(sums)

    def check(self) -> None:
        super().check()
        count, splits = len(self.classes_), (self.trees, 2**self.depth - 1)
        require(len(self.forests_) == (count if count > 2 else 1), "a forest for each class")
        layout = [(splits, np.int32), (splits, np.uint8), ((self.trees, 2**self.depth), np.float32)]
        for forest in self.forests_:
            require([(part.shape, part.dtype) for part in forest] == layout, "complete trees")
            require(np.isin(forest.features, range(self.reduced_width)).all(), "known features")

    def _quantise(self, vectors: Array) -> Array:
        return np.clip((vectors - self.low_) / self.bin_width_, 0, BINS - 1).astype(np.uint8)
