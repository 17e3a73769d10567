"""Support vector machines with the hinge loss, for two classes or many."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.comparing import MAX_COMPARED, ComparingClassifier
from hoglab.classifiers.coordinate_descent import fit_linear_svm
from hoglab.classifiers.svm_dual import solve_dual
from hoglab.component import Positive
from hoglab.parallel import ordered_map

MAX_LINEAR_COMPARED = 3000
"""Past this many samples, coordinate descent beats building a linear Gram matrix."""


@dataclass(kw_only=True, eq=False)
class Svm(ComparingClassifier):
    """A linear one keeps `weights_` and `bias_`: (M,) and a number for two classes, and a column
    for each machine otherwise. A kernel one keeps its support vectors.
    """

    C: Positive = 2.0
    """The cost of a margin violation; larger fits the training data more tightly."""
    kernel: Literal["linear", "rbf", "chi2", "intersection"] = "linear"
    """The kernel. `chi2` and `intersection` are for histograms."""
    gamma: Positive = 1.0
    """For `rbf` and `chi2`: the kernel is exp(-gamma x distance / mean training distance)."""
    multiclass: Literal["one-against-all", "one-against-one"] = "one-against-all"
    """How more than two classes are split among machines."""
    balanced: bool = False
    """Whether each class weighs the same, however many samples it has."""

    @property
    def comparison(self) -> str:
        return {"linear": "dot", "rbf": "euclidean"}.get(self.kernel, self.kernel)

    def learn(self, vectors: Array, labels: Array) -> None:
        if self.kernel == "linear" and len(vectors) > MAX_LINEAR_COMPARED:
            self._learn_by_descent(vectors, labels)
        elif len(vectors) > MAX_COMPARED:
            self._learn_on_working_sets(vectors, labels)
        else:
            super().learn(vectors, labels)

    def learn_compared(self, compared: Array, labels: Array) -> None:
        self.classes_ = int(labels.max()) + 1
        self.mean_distance_ = max(float(compared.mean()), 1e-30)
        self._solve(compared, labels, self._costs(labels))

    def remember(self, kept_vectors: Array) -> None:
        if self.kernel == "linear":
            # In float64, as large coefficients nearly cancel; in blocks, as vectors can be long.
            blocks = np.array_split(kept_vectors.T, kept_vectors.shape[1] // 4096 + 1)
            weights = np.concatenate([block @ self.coefficients_ for block in blocks])
            self.weights_ = weights.astype(np.float32)
        else:
            super().remember(kept_vectors)

    def decide(self, vectors: Array) -> Array:
        if self.kernel == "linear":
            return self._by_class(vectors @ self.weights_ + self.bias_)
        return super().decide(vectors)

    def decide_compared(self, compared: Array) -> Array:
        return self._by_class(self._margins(compared))

    def free_parameters(self, width: int) -> int | None:
        return width + 1 if self.kernel == "linear" else None

    def _gram(self, compared: Array) -> Array:
        if self.kernel in ("rbf", "chi2"):
            return np.exp(compared * np.float32(-self.gamma / self.mean_distance_))
        return compared

    def _margins(self, compared: Array) -> Array:
        return self._gram(compared) @ self.coefficients_ + self.bias_

    def _costs(self, labels: Array) -> Array:
        counts = np.bincount(labels)
        return self.C * (counts.mean() / counts[labels] if self.balanced else np.ones(len(labels)))

    def _signs(self, labels: Array) -> Iterator[Array]:
        """For each machine: +1 or -1 for the samples that it separates, 0 for the others."""
        if self.classes_ == 2:
            yield np.where(labels == 1, 1, -1)
        elif self.multiclass == "one-against-all":
            yield from (np.where(labels == label, 1, -1) for label in range(self.classes_))
        else:
            for first, second in combinations(range(self.classes_), 2):
                yield (labels == first).astype(int) - (labels == second)

    def _by_class(self, margins: Array) -> Array:
        if self.classes_ == 2 or self.multiclass == "one-against-all":
            return margins
        sides = np.array(list(self._signs(np.arange(self.classes_))))
        votes = (margins >= 0) @ (sides > 0).astype(int) + (margins < 0) @ (sides < 0).astype(int)
        confidence = margins @ sides
        return votes + confidence / (3 * (np.abs(confidence) + 1))  # Only ever breaks ties.

    def _solve(self, compared: Array, labels: Array, costs: Array) -> None:
        gram = np.ascontiguousarray(self._gram(compared))

        def solve_machine(signs: Array) -> tuple[Array, float]:
            rows = np.flatnonzero(signs)
            own = gram if len(rows) == len(gram) else gram[np.ix_(rows, rows)]
            coefficients = np.zeros(len(signs))
            coefficients[rows], bias = solve_dual(own, signs[rows], costs[rows])
            return coefficients, bias

        machines = list(ordered_map(solve_machine, self._signs(labels)))
        coefficients, self.bias_ = _as_columns(machines)
        self.kept_ = np.flatnonzero(coefficients.reshape(len(labels), -1).any(axis=1))
        self.coefficients_ = coefficients[self.kept_]

    def _learn_by_descent(self, vectors: Array, labels: Array) -> None:
        self.classes_ = int(labels.max()) + 1
        costs = self._costs(labels)

        def solve_machine(signs: Array) -> tuple[Array, float]:
            rows = slice(None) if signs.all() else signs != 0
            return fit_linear_svm(vectors[rows], signs[rows], costs[rows])

        machines = list(ordered_map(solve_machine, self._signs(labels)))
        self.weights_, self.bias_ = _as_columns(machines)

    def _learn_on_working_sets(self, vectors: Array, labels: Array) -> None:
        """Solve on a subset, then on its support vectors and the samples that it got wrong.

        Once no sample outside violates the margin, the solution is that of the whole set.
        """
        self.classes_ = int(labels.max()) + 1
        costs, signs = self._costs(labels), np.column_stack(list(self._signs(labels)))
        order = np.random.default_rng(0).permutation(len(labels))
        batch = MAX_COMPARED // 4
        sample = vectors[order[:batch]]
        self.mean_distance_ = max(float(self.compare(sample, sample).mean()), 1e-30)
        working = np.union1d(order[:batch], np.unique(labels, return_index=True)[1])
        joined = np.zeros(len(labels), int)
        while True:
            joined[working] += 1
            subset = vectors[working]
            self._solve(self.compare(subset, subset), labels[working], costs[working])
            support = working[self.kept_]
            self.kept_, self.references_ = support, vectors[support]
            blocks = np.array_split(vectors, len(vectors) // batch)
            margins = np.concatenate(
                [self._margins(self.compare(b, self.references_)) for b in blocks]
            )
            shortfall = (np.abs(signs) - signs * margins.reshape(signs.shape)).max(axis=1)
            shortfall[working] = 0
            violators = np.argsort(-shortfall)[: min(batch, (shortfall > 0.01).sum())]
            if not len(violators):
                return
            # A sample that keeps coming back stays, so that the sets cannot go round in circles.
            working = np.union1d(np.union1d(support, violators), np.flatnonzero(joined > 2))


def _as_columns(machines: list[tuple[Array, float]]) -> tuple[Array, Array | float]:
    if len(machines) == 1:
        return machines[0][0], float(machines[0][1])
    columns, biases = zip(*machines, strict=True)
    return np.column_stack(columns), np.array(biases)
