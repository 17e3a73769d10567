"""ROC curves. A sample is positive when its decision value is at least the threshold."""

import numpy as np

from hoglab.arrays import Array


def roc_curve(decisions: Array, labels: Array) -> tuple[Array, Array, Array]:
    """False positive rates, true positive rates and thresholds, from (0, 0) to (1, 1)."""
    order = np.argsort(-decisions, kind="stable")
    ranked = decisions[order]
    last_of_value = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    true = np.append(0, np.cumsum(labels[order] == 1)[last_of_value])
    false = np.append(0, last_of_value + 1) - true
    return false / false[-1], true / true[-1], np.append(np.inf, ranked[last_of_value])


def auc(false_rates: Array, true_rates: Array) -> float:
    return float(np.trapezoid(true_rates, false_rates))


def true_rate_at(false_rates: Array, true_rates: Array, limit: float) -> float:
    """The best true positive rate that a threshold gives with at most this false positive rate."""
    return float(true_rates[false_rates <= limit].max())


def corners(false_rates: Array, true_rates: Array) -> Array:
    """A mask of the points where the curve turns, which are all that drawing it needs."""
    across, up = np.diff(false_rates), np.diff(true_rates)
    turns = across[:-1] * up[1:] != across[1:] * up[:-1]
    return np.concatenate([[True], turns, [True]])
