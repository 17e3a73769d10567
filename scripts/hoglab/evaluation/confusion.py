"""How often labels are right, and whether a difference is more than noise."""

import numpy as np

from hoglab.arrays import Array

Z_95 = 1.959964


def confusion_matrix(labels: Array, predicted: Array, classes: int) -> Array:
    """Counts, with a row for each true class."""
    return np.bincount(labels * classes + predicted, minlength=classes**2).reshape(classes, classes)


def mean_class_accuracy(confusion: Array) -> float:
    """Over the classes that have samples."""
    totals = confusion.sum(axis=1)
    return float(np.mean(confusion.diagonal()[totals > 0] / totals[totals > 0]))


def wilson_interval(wrong: int, total: int) -> tuple[float, float]:
    """The 95% confidence interval of an error rate."""
    centre = wrong + Z_95**2 / 2
    reach = Z_95 * (wrong * (total - wrong) / total + Z_95**2 / 4) ** 0.5
    return max(centre - reach, 0) / (total + Z_95**2), (centre + reach) / (total + Z_95**2)


def mcnemar_p(first_right: Array, second_right: Array) -> float:
    """The chance of so uneven a split of the disagreements, were the two models equally good."""
    from scipy.special import bdtr

    wins, losses = (first_right & ~second_right).sum(), (second_right & ~first_right).sum()
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
