"""Linear SVMs without a Gram matrix: dual coordinate descent (Hsieh et al. 2008).

Machines that share their vectors are solved together. In each round, one matrix product checks
every sample for all of them, and each then descends on the few samples that matter to it.
"""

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
SAMPLES_FOR_BIAS = 64


def solve_on_vectors(
    vectors: Array, signs: Array, costs: Array, alphas: Array
) -> tuple[Array, Array]:
    """Optimise `alphas` in place. They and `signs` have a row for each machine.

    A sample with no cost is left out. Gives the weights (machines, M) and the biases (machines,).
    """
    descent = _Descent(vectors, signs, costs, alphas)
    weights, biases, mean = descent.weights, descent.biases, descent.mean
    for machine in descent.run():
        used = costs > 0
        solution = _finish(vectors[used] - mean, signs[machine, used], costs[used])
        weights[machine], biases[machine], alphas[machine, used] = solution
    return weights, biases - weights @ mean.astype(np.float64)


class _Descent:
    """Works on the vectors less their mean, which converges far sooner, but makes no such copy.

    The bias is the multiplier of the constraint `signs @ alphas = 0`, in an augmented Lagrangian.
    """

    def __init__(self, vectors: Array, signs: Array, costs: Array, alphas: Array) -> None:
        self.vectors = np.ascontiguousarray(vectors, np.float32)
        self.signs, self.costs, self.alphas = signs, costs, alphas
        used = np.flatnonzero(costs)
        self.mean = (costs > 0).astype(np.float32) @ self.vectors / len(used)
        self.norms = _squared_distances(self.vectors, self.mean)
        self.bias_rate = max(0.1 * self.norms[used].mean(), 0.01 / costs[used].mean())
        coefficients = np.multiply(signs, alphas, dtype=np.float32)
        self.weights = coefficients @ self.vectors - np.outer(coefficients.sum(axis=1), self.mean)
        self.biases = np.array([self._first_bias(machine) for machine in range(len(signs))])
        # In passes over all the samples: about what the interior-point method would cost.
        self.budgets = np.full(len(signs), 100.0 + min(vectors.shape))
        self.tie_order = np.random.default_rng(0).permutation(used)

    def run(self) -> Array:
        """Gives the machines that did not converge."""
        converged = np.zeros(len(self.signs), bool)
        while machines := np.flatnonzero(~converged & (self.budgets > 0)).tolist():
            weights = self.weights[machines]
            offsets = self.biases[machines] - weights @ self.mean
            work = zip(machines, weights @ self.vectors.T, offsets, strict=True)
            converged[machines] = list(ordered_map(lambda each: self._improve(*each), work))
        return np.flatnonzero(~converged)

    def _first_bias(self, machine: int) -> float:
        """The one that puts the free support vectors of a warm start on the margin."""
        alphas = self.alphas[machine]
        free = np.flatnonzero((alphas > 0) & (alphas < self.costs))[:SAMPLES_FOR_BIAS]
        decisions = (self.vectors[free] - self.mean) @ self.weights[machine]
        return float(np.median(self.signs[machine, free] - decisions)) if len(free) else 0.0

    def _improve(self, machine: int, products: Array, offset: float) -> bool:
        """One round of one machine, unless it has converged. Gives whether it had."""
        signs, alphas = self.signs[machine], self.alphas[machine]
        gradients = signs * (products + offset) - 1
        worst = max(
            gradients[alphas > 0].max(initial=0),
            -gradients[alphas < self.costs].min(initial=0),
            abs(signs @ alphas) * self.bias_rate,
        )
        if worst < TOLERANCE:
            return True
        self.biases[machine], visits = _descend(
            (self.vectors, self.mean, self.norms, signs, self.costs),
            self._working_set(gradients, signs, alphas),
            alphas,
            self.weights[machine],
            self.biases[machine],
            self.bias_rate,
            max(worst / 10, TOLERANCE / 2),
        )
        self.budgets[machine] -= 1 + visits / len(signs)
        return False

    def _working_set(self, gradients: Array, signs: Array, alphas: Array) -> Array:
        """The support vectors, and the other samples of each side that violate the margin most."""
        chosen = alphas > 0
        room = max(MIN_NEW_SAMPLES, np.count_nonzero(chosen))
        violators = self.tie_order[((gradients < TOLERANCE) & ~chosen)[self.tie_order]]
        for side in (-1, 1):
            rows = violators[signs[violators] == side]
            chosen[rows[np.argsort(gradients[rows], kind="stable")[:room]]] = True
        return np.flatnonzero(chosen)


@kernel
def _squared_distances(vectors: Array, mean: Array) -> Array:
    distances = np.zeros(len(vectors))
    for row, vector in enumerate(vectors):
        for index in range(len(mean)):
            distances[row] += (vector[index] - mean[index]) ** 2
    return distances


@kernel
def _descend(
    problem: tuple[Array, ...],
    rows: Array,
    alphas: Array,
    weights: Array,
    bias: float,
    bias_rate: float,
    tolerance: float,
) -> tuple[float, int]:
    """Update `alphas` and `weights`. Gives the bias, and the number of rows visited."""
    vectors, mean, norms, signs, costs = problem
    np.random.seed(0)  # noqa: NPY002 (Numba's own generator, one for each thread)
    imbalance, visits, last_worst = np.sum(signs * alphas), 0, 1e300
    for _ in range(MAX_PASSES_IN_A_ROUND):
        np.random.shuffle(rows)  # noqa: NPY002
        bias += bias_rate * imbalance
        visits += len(rows)
        worst, kept = 0.0, 0
        for row in rows:
            vector, decision = vectors[row], np.float32(0)
            for index in range(len(mean)):
                decision += weights[index] * (vector[index] - mean[index])
            slope = signs[row] * (decision + bias) - 1
            at_bound = (alphas[row] == 0 and slope > 0) or (alphas[row] == costs[row] and slope < 0)
            if not at_bound or abs(slope) <= last_worst:  # The others wait for the next round.
                rows[kept] = row
                kept += 1
            if not at_bound:
                worst = max(worst, abs(slope))
                alpha = min(max(alphas[row] - slope / (norms[row] + bias_rate), 0.0), costs[row])
                step = (alpha - alphas[row]) * signs[row]
                alphas[row] = alpha
                imbalance += step
                bias += bias_rate * step
                for index in range(len(mean)):
                    weights[index] += np.float32(step) * (vector[index] - mean[index])
        rows, last_worst = rows[:kept], worst
        if max(worst, abs(imbalance) * bias_rate) < tolerance:
            break
    return bias, visits


def _finish(vectors: Array, signs: Array, costs: Array) -> tuple[Array, float, Array]:
    """Weights, bias and alphas by the interior-point method."""
    if vectors.shape[1] <= len(vectors):
        model, alphas = solve_by_interior_point(VectorProblem(vectors, signs), costs)
        return model[:-1], model[-1], alphas
    # The weights lie in the vectors' span, which has fewer dimensions.
    basis, coordinates = np.linalg.qr(vectors.T.astype(np.float64))
    weights, bias, alphas = _finish(coordinates.T, signs, costs)
    return basis @ weights, bias, alphas
