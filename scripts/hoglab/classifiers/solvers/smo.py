"""The SVM on a Gram matrix: sequential minimal optimisation (Fan, Chen and Lin 2005).

The steps and the stopping rule are libsvm's. Here the matrix is read in place and in its own
precision, and a solution for one C can start the next.
"""

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.solvers.interior_point import GramProblem, solve_by_interior_point
from hoglab.compiled import kernel

TOLERANCE = 1e-3
STEPS_BETWEEN_SHRINKING = 32


def solve_on_gram(gram: Array, signs: Array, costs: Array, alphas: Array) -> float:
    """Optimise feasible `alphas` in place, and give the bias.

    The decision values are then `gram @ (signs * alphas) + bias`.
    """
    signs = signs.astype(np.float64)
    coefficients = signs * alphas
    low, high = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
    max_steps = 5000 + len(gram) ** 2 // 30  # About what the interior-point method would cost.
    bias, converged = _optimise_pairs(gram, signs, coefficients, low, high, max_steps)
    if converged:
        alphas[:] = signs * coefficients
        return bias
    model, _ = solve_by_interior_point(GramProblem(gram, signs), costs)
    # That method only nears its bounds. Dropping what changes no decision leaves few samples.
    negligible = np.abs(model[:-1]) * gram.diagonal().max() < TOLERANCE / len(gram)
    alphas[:] = np.where(negligible, 0, signs * model[:-1])
    return float(model[-1])


@kernel
def _optimise_pairs(
    gram: Array, signs: Array, coefficients: Array, low: Array, high: Array, max_steps: int
) -> tuple[float, bool]:
    """Each step raises one coefficient and lowers another. Gives the bias, and if it converged."""
    diagonal = np.diag(gram).astype(np.float64)
    residuals = signs.copy()
    for row in np.flatnonzero(coefficients):
        for at in range(len(gram)):
            residuals[at] -= coefficients[row] * gram[row, at]
    for _ in range(max_steps // STEPS_BETWEEN_SHRINKING):
        most = np.where(coefficients < high, residuals, -1e300).max()
        least = np.where(coefficients > low, residuals, 1e300).min()
        if most - least < TOLERANCE:
            return (most + least) / 2, True
        # Only these can be half of a pair that violates the optimality conditions.
        may_rise = (coefficients < high) & (residuals >= least)
        active = np.flatnonzero(may_rise | ((coefficients > low) & (residuals <= most)))
        for _ in range(STEPS_BETWEEN_SHRINKING):
            up, down = _best_pair(gram, diagonal, residuals, coefficients, low, high, active)
            if down < 0:
                break
            curvature = max(diagonal[up] + diagonal[down] - 2 * gram[up, down], 1e-12)
            room_up, room_down = high[up] - coefficients[up], coefficients[down] - low[down]
            step = min((residuals[up] - residuals[down]) / curvature, room_up, room_down)
            coefficients[up] = high[up] if step == room_up else coefficients[up] + step
            coefficients[down] = low[down] if step == room_down else coefficients[down] - step
            for at in range(len(gram)):
                residuals[at] -= step * (gram[up, at] - gram[down, at])
    return 0.0, False


@kernel
def _best_pair(
    gram: Array,
    diagonal: Array,
    residuals: Array,
    coefficients: Array,
    low: Array,
    high: Array,
    active: Array,
) -> tuple[int, int]:
    """The largest residual that may rise, and the partner that gains most with it, or -1."""
    up, most = 0, -1e300
    for at in active:
        residual = residuals[at] if coefficients[at] < high[at] else -1e300
        if residual > most:
            up, most = at, residual
    down, best_gain = -1, 0.0
    for at in active:
        gap = max(most - residuals[at], 0.0) * (coefficients[at] > low[at])
        curvature = max(diagonal[up] + diagonal[at] - 2 * gram[up, at], 1e-12)
        if gap * gap > best_gain * curvature:
            down, best_gain = at, gap * gap / curvature
    return up, down
