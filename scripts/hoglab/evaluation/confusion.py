"""How often labels are right, class by class."""

import numpy as np

from hoglab.arrays import Array


def confusion_matrix(labels: Array, predicted: Array, classes: int) -> Array:
    """Counts, with a row for each true class."""
    return np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, classes)


def mean_class_accuracy(confusion: Array) -> float:
    """Over the classes that have samples."""
    totals = confusion.sum(axis=1)
    return float(np.mean(confusion.diagonal()[totals > 0] / totals[totals > 0]))


def precision_and_recall(confusion: Array) -> tuple[Array, Array, Array]:
    """Each class's precision, recall and F1. NaN where there is nothing to divide by."""
    hits, claimed, present = confusion.diagonal(), confusion.sum(axis=0), confusion.sum(axis=1)
    with np.errstate(invalid="ignore"):
        return hits / claimed, hits / present, 2 * hits / (claimed + present)
