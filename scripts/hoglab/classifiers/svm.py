"""Support vector machines with the hinge loss, for two classes or many."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier
from hoglab.classifiers.pairwise import MAX_PAIRWISE, PairwiseClassifier
from hoglab.classifiers.solvers.coordinate_descent import TOLERANCE, solve_on_vectors
from hoglab.classifiers.solvers.smo import solve_on_gram
from hoglab.component import Positive, fitted, require
from hoglab.features.pca import Pca
from hoglab.parallel import ordered_map

MAX_SQUARED_LENGTH = 1000
"""With longer vectors, the rounding of a linear Gram matrix would show in the margins."""


@dataclass(kw_only=True, eq=False)
class Svm(PairwiseClassifier):
    """One machine for two classes; for more, one for each class or each pair of classes.

    A linear one keeps `weights_`, and a kernel one its support vectors with their
    `coefficients_`. Where there are several machines, these and `bias_` have a column for each.
    """

    C: Positive = 2.0
    """The cost of a margin violation; larger fits the training data more tightly."""
    kernel: Literal["linear", "rbf", "chi2", "intersection"] = "linear"
    """The kernel. `chi2` and `intersection` are for histograms."""
    gamma: Positive = 1.0
    """For `rbf` and `chi2`: the kernel is exp(-gamma x distance / mean training distance)."""
    multiclass: Literal["one-against-all", "one-against-one"] = "one-against-all"
    """With more than two classes: whether there is an SVM for each class, or for each pair."""
    balanced: bool = False
    """Whether each class weighs the same, however many samples it has."""

    weights_: Array = fitted("weight_count", ...)
    coefficients_: Array | None = fitted("kept_", ..., default=None)
    bias_: Array | float = fitted("machine_count")
    mean_distance_: Positive = fitted(default=1.0)

    @property
    def measure(self) -> str:
        return {"linear": "dot", "rbf": "euclidean"}.get(self.kernel, self.kernel)

    @property
    def machine_count(self) -> int:
        count = len(self.classes_)
        is_paired = count == 2 or self.multiclass == "one-against-one"
        return count * (count - 1) // 2 if is_paired else count

    def uses_matrix(self, vectors: Array) -> bool:
        """A linear Gram matrix saves work only where it is smaller than the vectors."""
        if self.kernel != "linear":
            return super().uses_matrix(vectors)
        return (
            len(vectors) <= min(MAX_PAIRWISE, vectors.shape[1])
            and np.einsum("ij,ij->i", vectors, vectors).max() <= MAX_SQUARED_LENGTH
        )

    def set_inputs(self, width: int, class_count: int, pca: Pca | None) -> None:
        super().set_inputs(width, class_count, pca)
        self.weights_ = np.empty(0)
        self.coefficients_ = self.kept_ = self.references_ = None

    def start_from(self, earlier: Classifier) -> None:
        if isinstance(earlier, Svm) and earlier.settings() | {"C": self.C} == self.settings():
            self._start = [alphas * min(self.C / earlier.C, 1) for alphas in earlier._alphas]

    def learn(self, vectors: Array, labels: Array) -> None:
        if self.uses_matrix(vectors):
            super().learn(vectors, labels)
        elif self.kernel == "linear":
            self._learn_on_vectors(vectors, labels, self._costs(labels))
        else:
            self._learn_on_working_sets(vectors, labels)

    def learn_rows(self, vectors: Array, rows: Array, labels: Array) -> None:
        if self.kernel != "linear":
            return super().learn_rows(vectors, rows, labels)
        padded, costs = np.full(len(vectors), -1), np.zeros(len(vectors))
        padded[rows], costs[rows] = labels, self._costs(labels)
        self._learn_on_vectors(vectors, padded, costs)

    def learn_pairwise(self, matrix: Array, labels: Array) -> None:
        self.mean_distance_ = max(float(matrix.mean()), 1e-30)
        self._solve_on_gram(self._gram(matrix), labels, self._costs(labels))

    def remember(self, kept_vectors: Array) -> None:
        if self.kernel != "linear":
            return super().remember(kept_vectors)
        # In float64, as large coefficients nearly cancel; in blocks, as vectors can be long.
        blocks = np.array_split(kept_vectors.T, kept_vectors.shape[1] // 4096 + 1)
        weights = np.concatenate([block @ self.coefficients_ for block in blocks])
        self.weights_, self.coefficients_, self.kept_ = weights.astype(np.float32), None, None

    def decide(self, vectors: Array) -> Array:
        if self.kernel == "linear":
            return self._by_class(vectors @ self.weights_ + self.bias_)
        return super().decide(vectors)

    def decide_pairwise(self, matrix: Array) -> Array:
        return self._by_class(self._margins(matrix))

    def free_parameters(self, width: int) -> int | None:
        return width + 1 if self.kernel == "linear" else None

    def check(self) -> None:
        super().check()
        has_weights = self.kernel == "linear" and not self.lacks_vectors
        columns = self.weights_ if has_weights else np.asarray(self.coefficients_)
        rows = self.reduced_width if has_weights else np.size(np.asarray(self.kept_))
        machines = (self.machine_count,) if self.machine_count > 1 else ()
        require(columns.shape == (rows, *machines), "weights or coefficients for each machine")
        require(np.shape(self.bias_) == machines, "a bias for each machine")

    def _gram(self, matrix: Array) -> Array:
        if self.kernel in ("rbf", "chi2"):
            exponents = matrix * np.float32(-self.gamma / self.mean_distance_)
            return np.exp(exponents, out=exponents)
        return np.ascontiguousarray(matrix)

    def _margins(self, matrix: Array) -> Array:
        return self._gram(matrix) @ self.coefficients_ + self.bias_

    def _costs(self, labels: Array) -> Array:
        counts = np.bincount(labels)
        return self.C * (counts.mean() / counts[labels] if self.balanced else np.ones(len(labels)))

    def signs(self, labels: Array) -> Array:
        """(machines, N): +1 or -1 for the samples that a machine separates, 0 for the others."""
        is_class = np.equal.outer(np.arange(len(self.classes_)), labels).astype(np.int8)
        if len(is_class) == 2:
            return is_class[1:] - is_class[:1]
        if self.multiclass == "one-against-all":
            return 2 * is_class - 1
        return np.array([first - second for first, second in combinations(is_class, 2)])

    def _by_class(self, margins: Array) -> Array:
        if margins.ndim == 1 or self.multiclass == "one-against-all":
            return margins
        sides = self.signs(np.arange(len(self.classes_))).astype(float)
        votes = (margins >= 0) @ np.maximum(sides, 0) + (margins < 0) @ np.maximum(-sides, 0)
        confidence = margins @ sides
        return votes + confidence / (3 * (np.abs(confidence) + 1))  # Only ever breaks ties.

    def _problems(self, labels: Array) -> Iterator[tuple[Array | slice, Array, Array]]:
        """Each set of rows, with the signs and the alphas of the machines that learn from it."""
        signs = self.signs(labels)
        problems: list[tuple[Array | slice, Array]] = [(slice(None), signs)]
        if len(signs) > 1 and self.multiclass == "one-against-one":
            problems = [(np.flatnonzero(own), own[None, own != 0]) for own in signs]
        self._alphas = vars(self).pop("_start", None) or [np.zeros(s.shape) for _, s in problems]
        return ((*problem, alphas) for problem, alphas in zip(problems, self._alphas, strict=True))

    def _solve_on_gram(self, gram: Array, labels: Array, costs: Array) -> None:
        def solve(machine: tuple[Array | slice, Array, Array]) -> tuple[Array, float]:
            rows, signs, alphas = machine
            bias = solve_on_gram(
                np.ascontiguousarray(gram[rows][:, rows]), signs, costs[rows], alphas
            )
            coefficients = np.zeros(len(labels))
            coefficients[rows] = signs * alphas
            return coefficients, bias

        machines = (
            (rows, *machine)
            for rows, signs, alphas in self._problems(labels)
            for machine in zip(signs, alphas, strict=True)
        )
        coefficients, biases = map(np.array, zip(*ordered_map(solve, machines), strict=True))
        self.kept_ = np.flatnonzero(coefficients.any(axis=0))
        self.coefficients_, self.bias_ = _as_columns(coefficients[:, self.kept_], biases)

    def _learn_on_vectors(self, vectors: Array, labels: Array, costs: Array) -> None:
        solutions = [
            solve_on_vectors(vectors[rows], signs, costs[rows], alphas)
            for rows, signs, alphas in self._problems(labels)
        ]
        self.weights_, self.bias_ = _as_columns(*map(np.concatenate, zip(*solutions, strict=True)))

    def _learn_on_working_sets(self, vectors: Array, labels: Array) -> None:
        """Solve on a subset, then on its support vectors and the samples that it got wrong.

        Once no sample outside violates the margin, the solution is that of the whole set.
        """
        self._start = []  # It would be for another subset.
        costs, signs = self._costs(labels), self.signs(labels).T
        batch = MAX_PAIRWISE // 4
        first = np.random.default_rng(0).permutation(len(labels))[:batch]
        sample = vectors[first]
        self.mean_distance_ = max(float(self.pairwise(sample, sample).mean()), 1e-30)
        working = np.union1d(first, np.unique(labels, return_index=True)[1])
        times_joined = np.zeros(len(labels), int)
        while True:
            times_joined[working] += 1
            subset = vectors[working]
            gram = self._gram(self.pairwise(subset, subset))
            self._solve_on_gram(gram, labels[working], costs[working])
            self.kept_ = working[self.kept_]
            self.references_ = support = vectors[self.kept_]
            blocks = np.array_split(vectors, len(vectors) // batch)
            margins = np.concatenate(
                [self._margins(self.pairwise(block, support)) for block in blocks]
            )
            shortfalls = (np.abs(signs) - signs * margins.reshape(signs.shape)).max(axis=1)
            shortfalls[working] = 0
            violators = np.argsort(-shortfalls)[: min(batch, (shortfalls > TOLERANCE).sum())]
            if not len(violators):
                return
            # A sample that keeps coming back stays, so that the sets cannot go round in circles.
            working = np.unique([*self.kept_, *violators, *np.flatnonzero(times_joined > 2)])


def _as_columns(rows: Array, biases: Array) -> tuple[Array, Array | float]:
    """From a row for each machine. A single machine has a plain vector and a number."""
    if len(rows) == 1:
        return rows[0], float(biases[0])
    return np.ascontiguousarray(rows.T), biases
