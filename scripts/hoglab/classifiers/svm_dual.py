"""The SVM's dual problem on a Gram matrix K, in signed coefficients a:

    minimise a.K.a / 2 - a.y,  with sum(a) = 0 and 0 <= a y <= cost.

Pairwise descent, as in libsvm, settles most problems in a few passes. With a large C and classes
that overlap it needs millions of steps, and an interior-point method, whose time does not depend
on C, takes over.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel
from hoglab.errors import InputError

TOLERANCE = 1e-3
MAX_NEWTON_STEPS = 60

Solver = Callable[[Array], Array]


def solve_dual(gram: Array, signs: Array, costs: Array) -> tuple[Array, float]:
    """The coefficients and the bias: the decision values are `gram @ coefficients + bias`."""
    signs = signs.astype(np.float64)
    low, high = np.minimum(signs * costs, 0), np.maximum(signs * costs, 0)
    patience = 5000 + len(gram) ** 2 // 100  # A fraction of what the other method would cost.
    start = np.zeros(len(gram))
    coefficients, bias, settled = _descend_by_pairs(gram, signs.copy(), start, low, high, patience)
    if not settled:
        start = _interior_point(gram, signs, low, high)
        residuals = signs - gram @ start
        coefficients, bias, _ = _descend_by_pairs(gram, residuals, start, low, high, patience)
        _check_solved(gram @ coefficients + bias, signs, costs)
    return coefficients, bias


def _check_solved(margins: Array, signs: Array, costs: Array) -> None:
    """No solution loses more than always answering one class. Rounding has ruined one that does."""
    loss = costs @ np.maximum(1 - signs * margins, 0)
    trivial = 2 * min(costs[signs > 0].sum(), costs[signs < 0].sum())
    if not loss <= trivial + 0.05 * costs.sum():
        raise InputError(
            "C: the SVM cannot be solved at this C, as the vectors hold very large values. "
            "Lower C, or bring their columns to a scale of about 1."
        )


@kernel
def _descend_by_pairs(
    gram: Array, residuals: Array, coefficients: Array, low: Array, high: Array, patience: int
) -> tuple[Array, float, bool]:
    """Sequential minimal optimisation with second-order choice (Fan, Chen and Lin 2005)."""
    count = len(gram)
    diagonal = np.diag(gram).astype(np.float64)
    gains = np.empty(count)
    for _ in range(patience):
        up, most, least = 0, -1e300, 1e300
        for at in range(count):
            gains[at] = residuals[at] if coefficients[at] < high[at] else -1e300
        for at in range(count):
            if gains[at] > most:
                up, most = at, gains[at]
        for at in range(count):
            gap = most - residuals[at] if coefficients[at] > low[at] else 0.0
            gains[at] = max(gap, 0.0) ** 2 / max(
                diagonal[up] + diagonal[at] - 2 * gram[up, at], 1e-12
            )
        down, best = 0, -1.0
        for at in range(count):
            least = min(least, residuals[at] if coefficients[at] > low[at] else 1e300)
            if gains[at] > best:
                down, best = at, gains[at]
        if most - least < TOLERANCE:
            break
        curvature = max(diagonal[up] + diagonal[down] - 2 * gram[up, down], 1e-12)
        room_up, room_down = high[up] - coefficients[up], coefficients[down] - low[down]
        step = min((most - residuals[down]) / curvature, room_up, room_down)
        coefficients[up] = high[up] if step == room_up else coefficients[up] + step
        coefficients[down] = low[down] if step == room_down else coefficients[down] - step
        for at in range(count):
            residuals[at] -= step * (gram[up, at] - gram[down, at])
    return coefficients, (most + least) / 2, most - least < TOLERANCE


def _interior_point(gram: Array, signs: Array, low: Array, high: Array) -> Array:
    """Mehrotra's predictor and corrector. Rows 0 and 1 of `room` and `push` are the two bounds."""
    count, side = len(gram), np.array([[1.0], [-1.0]])
    solver_for = _newton_systems(gram)
    gram = gram.astype(np.float64, copy=False)
    coefficients, bias = signs * np.minimum((high - low) / 2, 1), 0.0
    push = np.ones((2, count))
    for _ in range(MAX_NEWTON_STEPS):
        room = side * (coefficients - np.array([low, high]))
        slope = gram @ coefficients - signs + bias
        gap = (room * push).mean()
        imbalance = np.abs(slope - push[0] + push[1]).max()
        if gap < 1e-6 * min(np.abs(coefficients).mean(), 1) and imbalance < 1e-4:
            break
        if room.min() <= 0:  # As near to a bound as rounding allows.
            break
        solve = solver_for((push / room).sum(axis=0))
        along_bias = solve(np.ones(count))
        aim = np.zeros_like(push)
        for corrector in (False, True):
            move = solve((side * aim / room).sum(axis=0) - slope)
            bias_move = (move.sum() + coefficients.sum()) / along_bias.sum()
            move -= bias_move * along_bias
            push_move = (aim - push * side * move) / room - push
            step = 1 / max(1, (-side * move / room).max(), (-push_move / push).max())
            if not corrector:
                hoped = ((room + step * side * move) * (push + step * push_move)).mean()
                aim = (hoped / gap) ** 3 * gap - side * move * push_move
        coefficients = coefficients + 0.99 * step * move
        push, bias = push + 0.99 * step * push_move, bias + 0.99 * step * bias_move
    return _onto_bounds(coefficients, push, low, high)


def _newton_systems(gram: Array) -> Callable[[Array], Solver]:
    """For any diagonal, a function that solves (gram + diagonal) x = b."""
    from scipy.linalg import cho_factor, cho_solve, lapack

    rounding = max(100 * np.finfo(gram.dtype).eps, 1e-12) * gram.diagonal().mean()
    pivoted, order, rank, _ = lapack.dpstrf(gram, tol=rounding, lower=True)
    root = np.tril(pivoted[:, :rank])[np.argsort(order)]

    def factorised(matrix: Array, diagonal: Array | float) -> Solver:
        matrix.flat[:: len(matrix) + 1] += diagonal
        factor = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
        return partial(cho_solve, factor, check_finite=False)

    def whole(diagonal: Array) -> Solver:
        return factorised(gram.astype(np.float64), diagonal + rounding)

    def through_root(diagonal: Array) -> Solver:
        """Woodbury's identity: the work grows with the vectors' width, and not their count."""
        scale = 1 / np.sqrt(diagonal + 100 * rounding)
        scaled = root * scale[:, None]
        inner = factorised(scaled.T @ scaled, 1.0)
        return lambda b: scale * (scale * b - scaled @ inner((scale * b) @ scaled))

    return through_root if rank < len(gram) / 2 else whole


def _onto_bounds(coefficients: Array, push: Array, low: Array, high: Array) -> Array:
    """The method only nears its bounds. Reaching them leaves few support vectors."""
    close = 1e-3 * np.abs(coefficients).mean()
    at_low = coefficients - low < close * np.minimum(push[0], 1)
    at_high = high - coefficients < close * np.minimum(push[1], 1)
    snapped = np.where(at_low, low, np.where(at_high, high, coefficients))
    excess = snapped.sum()
    room = np.where(at_low | at_high, 0, snapped - low if excess > 0 else high - snapped)
    return snapped - excess * room / room.sum() if room.sum() > abs(excess) else coefficients
