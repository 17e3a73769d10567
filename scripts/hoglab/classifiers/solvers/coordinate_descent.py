"""Linear SVMs without a Gram matrix: dual coordinate descent (Hsieh et al. 2008).

Machines that share their vectors are solved together. In each round, one matrix product checks
every sample for all of them, and each then descends on the few samples that matter to it.
"""

from functools import partial

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.solvers.interior_point import VectorProblem, solve_by_interior_point
from hoglab.compiled import kernel
from hoglab.parallel import ordered_map

TOLERANCE = 0.01
"""No margin may be further than this from meeting the optimality conditions."""
MIN_NEW_SAMPLES = 128
"""Of each side, a round takes in this many violators, or as many as it has support vectors."""
MAX_PASSES_IN_A_ROUND = 100


def solve_on_vectors(
    vectors: Array, signs: Array, costs: Array, alphas: Array
) -> tuple[Array, Array]:
    """Optimise `alphas` in place. They and `signs` have a row for each machine.

    Gives the weights (machines, M) and the biases (machines,).
    """
    mean = vectors.mean(axis=0, dtype=np.float64)
    centred = np.subtract(vectors, mean.astype(vectors.dtype), order="C")  # Speeds convergence.
    weights, biases, unsolved = _descend(centred.astype(np.float32, copy=False), signs, costs, alphas)
    for machine in unsolved:
        solution = _finish(centred, signs[machine], costs)
        weights[machine], biases[machine], alphas[machine] = solution
    return weights, biases - weights @ mean


def _descend(
    vectors: Array, signs: Array, costs: Array, alphas: Array
) -> tuple[Array, Array, Array]:
    """The weights, the biases, and the machines that did not converge."""
    count, width = vectors.shape
    norms = np.einsum("ij,ij->i", vectors, vectors).astype(np.float64)
    weights = (signs * alphas).astype(np.float32) @ vectors
    biases = np.zeros(len(signs))
    # In passes over all samples: about what the interior-point method would cost.
    budgets = np.full(len(signs), 100.0 + min(count, width))
    shuffled = np.random.default_rng(0).permutation(count)

    def improve(decisions: dict[int, Array], machine: int) -> bool:
        own = signs[machine], costs, alphas[machine]
        slopes = signs[machine] * (decisions[machine] + biases[machine]) - 1
        rows, worst = _working_set(slopes, *own, shuffled)
        if worst < TOLERANCE and abs(signs[machine] @ alphas[machine]) * _bias_step(norms) < TOLERANCE:
            return True
        biases[machine], visits = _descend_on_rows(
            vectors, norms, *own, rows, weights[machine], biases[machine], max(worst / 10, TOLERANCE / 2)
        )
        budgets[machine] -= 1 + visits / count
        return False

    converged = np.zeros(len(signs), bool)
    while machines := np.flatnonzero(~converged & (budgets > 0)).tolist():
        decisions = dict(zip(machines, weights[machines] @ vectors.T, strict=True))
        converged[machines] = list(ordered_map(partial(improve, decisions), machines))
    return weights, biases, np.flatnonzero(~converged)


def _working_set(
    slopes: Array, signs: Array, costs: Array, alphas: Array, shuffled: Array
) -> tuple[Array, float]:
    """The support vectors and the worst violators of each side; and the worst violation."""
    violations = np.maximum(np.where(alphas > 0, slopes, 0), np.where(alphas < costs, -slopes, 0))
    chosen = alphas > 0
    room = max(MIN_NEW_SAMPLES, np.count_nonzero(chosen))
    outside = shuffled[((slopes < TOLERANCE) & ~chosen)[shuffled]]
    for side in (-1, 1):
        rows = outside[signs[outside] == side]
        chosen[rows[np.argsort(slopes[rows], kind="stable")[:room]]] = True
    return np.flatnonzero(chosen), violations.max()


@kernel
def _bias_step(norms: Array) -> float:
    return max(norms.mean(), 1e-12) * 0.1


@kernel
def _descend_on_rows(
    vectors: Array,
    norms: Array,
    signs: Array,
    costs: Array,
    alphas: Array,
    rows: Array,
    weights: Array,
    bias: float,
    tolerance: float,
) -> tuple[float, int]:
    """Update `alphas` and `weights`. Gives the bias, and the number of rows visited.

    The bias is the multiplier of the constraint `signs @ alphas = 0`, in an augmented Lagrangian.
    """
    np.random.seed(0)  # noqa: NPY002 (Numba's own generator, one for each thread)
    bias_step, imbalance = _bias_step(norms), np.sum(signs * alphas)
    visits, last_worst = 0, 1e300
    for _ in range(MAX_PASSES_IN_A_ROUND):
        np.random.shuffle(rows)  # noqa: NPY002
        bias += bias_step * imbalance
        visits += len(rows)
        worst, kept = 0.0, 0
        for row in rows:
            vector, decision = vectors[row], np.float32(0)
            for index in range(len(vector)):
                decision += weights[index] * vector[index]
            slope = signs[row] * (decision + bias) - 1
            at_bound = (alphas[row] == 0 and slope > 0) or (alphas[row] == costs[row] and slope < 0)
            if not at_bound or abs(slope) <= last_worst:  # Others wait for the next round.
                rows[kept] = row
                kept += 1
            if not at_bound:
                worst = max(worst, abs(slope))
                alpha = min(max(alphas[row] - slope / (norms[row] + bias_step), 0.0), costs[row])
                step = (alpha - alphas[row]) * signs[row]
                alphas[row] = alpha
                imbalance += step
                bias += bias_step * step
                for index in range(len(vector)):
                    weights[index] += np.float32(step) * vector[index]
        rows, last_worst = rows[:kept], worst
        if max(worst, abs(imbalance) * bias_step) < tolerance:
            break
    return bias, visits


def _finish(vectors: Array, signs: Array, costs: Array) -> tuple[Array, float, Array]:
    """Weights, bias and alphas by the interior-point method."""
    if vectors.shape[1] <= len(vectors):
        model, alphas = solve_by_interior_point(VectorProblem(vectors, signs), costs)
        return model[:-1], model[-1], alphas
    basis, coordinates = np.linalg.qr(vectors.T.astype(np.float64))  # The weights lie in their span.
    weights, bias, alphas = _finish(coordinates.T, signs, costs)
    return basis @ weights, bias, alphas
