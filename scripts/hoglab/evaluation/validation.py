"""Cross-validation that does shared work once: PCA, and distance or Gram matrices."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, reject_blanks
from hoglab.classifiers.calibration import Calibrator
from hoglab.classifiers.pairwise import PairwiseClassifier
from hoglab.datasets.folds import Folds
from hoglab.datasets.shards import Shards, take_rows
from hoglab.errors import InputError
from hoglab.evaluation.calibrating import calibrate
from hoglab.evaluation.outcome import Outcome, deciding_metric
from hoglab.features.base import Feature
from hoglab.features.pca import Pca

USUAL_PCA = 20


class FoldMatrix:
    """One matrix of vectors, with what has been derived from its training rows."""

    def __init__(self, vectors: Array, folds: Folds, pca: Pca | None = None) -> None:
        self.vectors, self.folds, self.training = vectors, folds, folds.fitting()
        self._analyses: dict[int | None, Pca] = {None: pca} if pca else {}
        self._projected: dict[int | None, Array] = {}
        self._pairwise: tuple[object, Array | None] = (None, None)
        self._fitted: dict[int | None, list[Classifier]] = {}

    def decide(
        self, classifier: Classifier, fold: int | None, rows: Array, whole: bool = False
    ) -> Array:
        """Fit on the training rows outside `fold`, and give the decisions for `rows`.

        Unless `whole`, the classifier may keep no vectors: only `decide_unseen` can then run it.
        """
        fit_rows, width = self.folds.fitting(fold), self.vectors.shape[1]
        labels = self.folds.labels[fit_rows]
        if obstacle := classifier.obstacle(np.bincount(labels), width):
            raise InputError(obstacle)
        vectors, pca = self._reduced(classifier.pca, fold)
        classifier.set_inputs(width, labels.max() + 1, pca)
        earlier = self._fitted.setdefault(fold, [])
        if earlier:
            same = [each for each in earlier if each.settings() == classifier.settings()]
            classifier.start_from((same or earlier)[-1])
        if (
            isinstance(classifier, PairwiseClassifier)
            and (matrix := self._pairwise_matrix(classifier, vectors, fold)) is not None
        ):
            columns = np.searchsorted(self.training, fit_rows)
            classifier.learn_pairwise(matrix[fit_rows].take(columns, axis=1), labels)
            decisions = classifier.decide_pairwise(matrix[rows].take(columns[classifier.kept_], 1))
            if whole:
                classifier.remember(vectors[fit_rows[classifier.kept_]])
        else:
            classifier.learn_rows(vectors, fit_rows, labels)
            decisions = classifier.decide(take_rows(vectors, rows))
            _check_decisions(classifier, decisions, len(rows))
        # A sweep's winner is fitted once more on all the rows, so those fits are all kept.
        self._fitted[fold] = [*earlier, classifier] if fold is None else [classifier]
        return decisions

    def decide_unseen(self, classifiers: Sequence[Classifier], unseen: Array) -> Iterator[Array]:
        """The decisions on new vectors of classifiers that were fitted on all the training rows."""
        key, matrix = None, np.empty(0)
        for classifier in classifiers:
            if not (isinstance(classifier, PairwiseClassifier) and classifier.lacks_vectors):
                yield classifier.decisions(unseen)
                continue
            if key != (classifier.measure, classifier.pca):
                key = classifier.measure, classifier.pca
                training = take_rows(self.vectors, self.training)
                matrix = classifier.pairwise(*map(classifier.reduce, (unseen, training)))
            yield classifier.decide_pairwise(matrix[:, classifier.kept_])

    def _reduced(self, components: int | None, fold: int | None) -> tuple[Array, Pca | None]:
        """Each fold has its own PCA, as samples that it saw lie farther out than new ones do.

        A calibrator fitted on those would not suit new ones. The largest PCA serves the smaller.
        """
        if not components:
            return self.vectors, None
        if fold not in self._analyses or self._analyses[fold].components < components:
            seen = take_rows(self.vectors, self.folds.fitting(fold))
            self._analyses[fold] = Pca(components=components).fit(seen)
            self._projected.pop(fold, None)
        if fold not in self._projected:
            self._projected[fold] = self._analyses[fold].transform(self.vectors)
        return self._projected[fold][:, :components], self._analyses[fold].truncated(components)

    def _pairwise_matrix(
        self, classifier: PairwiseClassifier, vectors: Array, fold: int | None
    ) -> Array | None:
        """Of every row with the training rows, if a direct fit on those rows would use one."""
        key = classifier.measure, classifier.pca, fold if classifier.pca else None
        if self._pairwise[0] != key:
            training = take_rows(vectors, self.training)
            is_used = classifier.uses_matrix(training)
            self._pairwise = key, classifier.pairwise(vectors, training) if is_used else None
        return self._pairwise[1]


def _check_decisions(classifier: Classifier, decisions: Array, count: int) -> None:
    """For a user's own classifier, whose slips would otherwise show far from their cause."""
    classes = len(classifier.classes_)
    shape = (count,) if classes == 2 else (count, classes)
    if np.shape(decisions) != shape or not np.isfinite(decisions).all():
        raise InputError(
            f"{type(classifier).__name__}.decide must give finite numbers of the shape {shape} for "
            f"{count} samples of {classes} classes. It gave the shape {np.shape(decisions)}."
        )


class Validator:
    """Tries classifiers on one feature. `vectors(f)` must not have learned from fold f's labels."""

    def __init__(
        self,
        folds: Folds,
        final: Array,
        vectors: Callable[[int], Array] | None = None,
        pca: Pca | None = None,
        blank: Array | None = None,
        metric: str | None = None,
    ) -> None:
        self.folds, self.metric = folds, deciding_metric(metric, folds)
        self.blank = np.zeros(len(final), bool) if blank is None else blank
        self.final = FoldMatrix(final, folds, pca)
        self.by_fold = {
            fold: FoldMatrix(vectors(fold), folds) if vectors else self.final
            for fold, _ in folds.held_out()
        }
        self._held_out: dict[str, Array] = {}

    @classmethod
    def of_shards(
        cls,
        folds: Folds,
        feature: Feature,
        shards: Shards,
        metric: str | None,
        pca: Pca | None = None,
    ) -> "Validator":
        by_fold = (lambda fold: shards.matrix(fold + 1)) if shards.fits > 1 else None
        final = shards.matrix()
        return cls(folds, final, by_fold, pca, feature.is_blank(final), metric)

    def run(self, classifier: Classifier, whole: bool = True) -> Outcome:
        """Validate a classifier, and leave it calibrated, and fitted on all the training rows."""
        train, validation = self.folds.rows("train"), self.folds.rows("validation")
        raw = {"validation": self._held_out_decisions(classifier)}
        final = self.final.decide(classifier, None, train, whole)
        raw["train"] = reject_blanks(final, self.blank[train])
        classifier.calibrator_ = Calibrator()
        held_out = calibrate(
            classifier.calibrator_,
            raw["validation"],
            self.folds,
            self.metric,
            classifier.sets_threshold,
        )
        decisions = {
            "train": reject_blanks(classifier.calibrated(raw["train"]), self.blank[train]),
            "validation": reject_blanks(held_out, self.blank[validation]),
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
        return Outcome(decisions, notes, raw)

    def _held_out_decisions(self, classifier: Classifier) -> Array:
        """Kept, since a sweep's winner is run again to be saved."""
        key = json.dumps(classifier.spec())
        if key not in self._held_out:
            by_fold = [
                (rows, self.by_fold[fold].decide(replace(classifier), fold, rows))
                for fold, rows in self.folds.held_out()
            ]
            rows, decisions = (np.concatenate(column) for column in zip(*by_fold, strict=True))
            self._held_out[key] = reject_blanks(decisions, self.blank[rows])[np.argsort(rows)]
        return self._held_out[key]
