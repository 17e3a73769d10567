"""Cross-validation that does shared work once: PCA, and distance or Gram matrices."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from typing import TypeGuard

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, rejecting
from hoglab.classifiers.comparing import ComparingClassifier
from hoglab.datasets.folds import Folds
from hoglab.datasets.shards import Shards, take_rows
from hoglab.evaluation.outcome import Outcome
from hoglab.features.base import Feature
from hoglab.features.pca import Pca

USUAL_PCA = 20
MAX_SHARED_COMPARISONS = 6000**2
"""Entries of a matrix that is kept for reuse."""


class FoldMatrix:
    """One matrix of vectors, with what has been derived from its training rows."""

    def __init__(self, vectors: Array, folds: Folds, pca: Pca | None = None) -> None:
        self.vectors, self.training, self.labels = vectors, folds.fitting(), folds.labels
        self._pca = pca
        self._projected: Array | None = None
        self._compared: tuple[object, Array] = (None, np.empty(0))

    def decide(self, classifier: Classifier, fit_rows: Array, rows: Array, whole: bool) -> Array:
        """Fit on `fit_rows`, and score `rows`.

        Unless `whole`, the classifier may keep no vectors, and only `decide_unseen` can run it.
        """
        vectors = self._reduced(classifier)
        labels = self.labels[fit_rows]
        if not self._shares_comparisons(classifier):
            classifier.learn(take_rows(vectors, fit_rows), labels)
            return classifier.decide(vectors)[rows] if whole else classifier.decide(vectors[rows])
        compared = self._comparisons(classifier, vectors)
        columns = np.searchsorted(self.training, fit_rows)
        classifier.learn_compared(compared[fit_rows].take(columns, axis=1), labels)
        classifier.remember(vectors[fit_rows[classifier.kept_], : None if whole else 0])
        return classifier.decide_compared(compared[rows].take(columns[classifier.kept_], axis=1))

    def decide_unseen(self, classifiers: Sequence[Classifier], unseen: Array) -> Iterator[Array]:
        """The decisions on new vectors of classifiers that were fitted on all the training rows."""
        key, compared = None, np.empty(0)
        for classifier in classifiers:
            if not self._shares_comparisons(classifier):
                yield classifier.decision_function(unseen)
                continue
            if key != (classifier.comparison, classifier.pca):
                key = classifier.comparison, classifier.pca
                training = take_rows(self.vectors, self.training)
                compared = classifier.compare(*map(classifier.reduce, (unseen, training)))
            yield classifier.decide_compared(compared.take(classifier.kept_, axis=1))

    def _shares_comparisons(self, classifier: Classifier) -> TypeGuard[ComparingClassifier]:
        small = len(self.training) ** 2 <= MAX_SHARED_COMPARISONS
        return small and isinstance(classifier, ComparingClassifier)

    def _reduced(self, classifier: Classifier) -> Array:
        """PCA sees no labels, so one analysis of all the training rows serves every fold."""
        classifier.pca_ = None
        if not classifier.pca:
            return self.vectors
        if not self._pca or self._pca.components < classifier.pca:
            self._pca = Pca(components=classifier.pca).fit(take_rows(self.vectors, self.training))
            self._projected = None
        if self._projected is None:
            self._projected = self._pca.transform(self.vectors)
        classifier.pca_ = self._pca.truncated(classifier.pca)
        return self._projected[:, : classifier.pca]

    def _comparisons(self, classifier: ComparingClassifier, vectors: Array) -> Array:
        """Of every row with the training rows."""
        key = (classifier.comparison, classifier.pca)
        if self._compared[0] != key:
            self._compared = key, classifier.compare(vectors, take_rows(vectors, self.training))
        return self._compared[1]


class Validator:
    """Tries classifiers on one feature. `vectors(f)` must not have learned from fold f's labels."""

    def __init__(
        self,
        folds: Folds,
        final: Array,
        vectors: Callable[[int], Array] | None = None,
        pca: Pca | None = None,
        blank: Array | None = None,
    ) -> None:
        self.folds = folds
        self.blank = np.zeros(len(final), bool) if blank is None else blank
        self.final = FoldMatrix(final, folds, pca)
        self.views = {
            fold: FoldMatrix(vectors(fold), folds) if vectors else self.final
            for fold, _ in folds.held_out()
        }

    @classmethod
    def of_shards(
        cls, folds: Folds, feature: Feature, shards: Shards, pca: Pca | None = None
    ) -> "Validator":
        by_fold = (lambda fold: shards.view(fold + 1)) if shards.views > 1 else None
        final = shards.view()
        return cls(folds, final, by_fold, pca, feature.is_blank(final))

    def run(self, classifier: Classifier, whole: bool = True) -> Outcome:
        """Validate a classifier, and leave it fitted on all the training rows."""
        folds = self.folds
        by_fold = [
            (rows, self.views[fold].decide(copy(classifier), folds.fitting(fold), rows, False))
            for fold, rows in folds.held_out()
        ]
        rows, held_out = (np.concatenate(column) for column in zip(*by_fold, strict=True))
        train = folds.rows("train")
        final = self.final.decide(classifier, folds.fitting(), train, whole)
        decisions = {
            "train": rejecting(final, self.blank[train]),
            "validation": rejecting(held_out, self.blank[rows])[np.argsort(rows)],
        }
        width = self.final.vectors.shape[1]
        reduced = classifier.pca or min(width, USUAL_PCA)
        notes = {
            "classifier": classifier.spec(),
            "width": width,
            "parameters": classifier.free_parameters(width),
            "pca": classifier.pca or f"none; {reduced} for comparison",
            "reduced_parameters": classifier.free_parameters(reduced),
        }
        return Outcome(decisions, notes)
