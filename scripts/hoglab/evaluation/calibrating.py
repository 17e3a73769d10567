"""Calibrating a study's models on held-out decisions, and measuring how well that worked."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import probability, winning_values
from hoglab.datasets.folds import Folds

BINS = 10
MANY_SAMPLES = 1000
"""From here on, half of the decisions calibrate as well as all of them."""


def calibrate(
    model: Any, decisions: Array, folds: Folds, metric: str, keep_winners: bool = False
) -> Array:
    """Fit a `Calibrator` or a `Fusion` to the validation decisions. Gives their log-odds.

    Those are cross-fitted: each comes from a twin that did not see the sample's group.

    Classifiers favour large classes, so offsets follow the logarithm of a class's size (Menon et
    al. 2021). Equal classes therefore get none, and keep their classifier's own labels.
    """
    rows = folds.rows("validation")
    labels, sizes = folds.labels[rows], np.bincount(folds.labels[folds.fitting()])
    shifts = np.zeros(len(sizes)) if keep_winners else np.log(sizes.max() / sizes)
    balanced = metric == "mean_class_accuracy"
    log_odds = model.fit(decisions, labels, shifts, balanced).log_odds(decisions)
    groups = np.unique(folds.groups[rows], return_inverse=True)[1]
    parts = groups % (5 if len(rows) < MANY_SAMPLES else 2)
    for held in (parts == part for part in np.unique(parts) if groups.any()):
        twin = replace(model).fit(decisions[~held], labels[~held], shifts, balanced)
        log_odds[held] = twin.log_odds(decisions[held])
    return log_odds


class Reliability(NamedTuple):
    """For each range of the winning class's probability that has samples."""

    counts: Array
    probabilities: Array
    """The mean that was claimed."""
    accuracies: Array

    @classmethod
    def of(cls, log_odds: Array, labels: Array) -> "Reliability":
        claimed, right = probability(winning_values(log_odds)), winning_labels(log_odds) == labels
        ranges = np.minimum(claimed * BINS, BINS - 1).astype(int)
        _, bins, counts = np.unique(ranges, return_inverse=True, return_counts=True)
        return cls(counts, np.bincount(bins, claimed) / counts, np.bincount(bins, right) / counts)

    @property
    def calibration_error(self) -> float:
        """The expected calibration error (ECE)."""
        return float(np.average(np.abs(self.probabilities - self.accuracies), weights=self.counts))
