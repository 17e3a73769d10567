"""The interface of a classifier."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.calibration import Calibrator, by_class, probability
from hoglab.component import Component, Count, fitted, require
from hoglab.errors import InputError
from hoglab.features.pca import Pca
from hoglab.figures import Figure

CALIBRATION_FOLDS = 5
NOT_CALIBRATED = "this model was saved without probabilities. Run its study again to get them."


@dataclass(kw_only=True, eq=False)
class Classifier(Component):
    """Is fitted on labelled vectors, then gives decision values. It is a scikit-learn estimator.

    With two classes the values are (N,), and 0 or more means the second class. With more they
    are (N, classes), and the largest wins. A subclass writes `learn` and `decide`, which see the
    vectors after PCA, and labels that count the classes from 0.
    """

    pca: Count | None = None
    """How many principal components to keep before classifying; null means no PCA."""

    sets_threshold: ClassVar[bool] = False
    """Whether a setting places its threshold, which calibration must then leave alone."""

    classes_: Array = fitted()
    n_features_in_: Count = fitted()
    pca_: Pca | None = fitted(default=None)
    calibrator_: Calibrator | None = fitted(default=None)
    """A study fits it, on the decisions of its cross-validation."""

    def learn(self, vectors: Array, labels: Array) -> None:
        raise NotImplementedError

    def decide(self, vectors: Array) -> Array:
        raise NotImplementedError

    def obstacle(self, class_sizes: Array, width: int) -> str | None:
        """Why such training data cannot support the settings. A study refuses them; `fit` warns."""
        most = min(width, class_sizes.sum() - 1)
        if self.pca and self.pca > most:
            return (
                f"pca: {self.pca} components are more than {class_sizes.sum()} samples of {width} "
                f"values can have. Set pca to {most} or less."
            )
        return None

    def learn_rows(self, vectors: Array, rows: Array, labels: Array) -> None:
        """Learn from some rows, which have these labels. A subclass may spare their copy."""
        self.learn(vectors if len(rows) == len(vectors) else vectors[rows], labels)

    def start_from(self, earlier: "Classifier") -> None:
        """Before `learn`: a chance to reuse what other settings learned from the same vectors."""

    def free_parameters(self, width: int) -> int | None:
        """Values to estimate for each class from vectors this wide; None if they are not fixed."""
        return None

    def figures(self, vectors: Array, labels: Array) -> list[Figure]:
        """Figures of the fitted classifier. It may try itself on these training samples."""
        return []

    # hoglab's own calls, which take checked arrays and import nothing.

    def fit_indexed(self, vectors: Array, labels: Array) -> Self:
        """As `fit`, for labels that count the classes from 0."""
        components = min(self.pca or 0, vectors.shape[1], len(vectors) - 1)
        pca = Pca(components=components).fit(vectors) if components else None
        self.set_inputs(vectors.shape[1], labels.max() + 1, pca)
        self.learn(self.reduce(vectors), labels)
        return self

    def set_inputs(self, width: int, class_count: int, pca: Pca | None) -> None:
        """Record all that is fitted before `learn`."""
        self.n_features_in_, self.classes_, self.pca_ = width, np.arange(class_count), pca
        self.calibrator_ = None

    def decisions(self, vectors: Array) -> Array:
        return self.decide(self.reduce(vectors))

    def calibrated(self, decisions: Array) -> Array:
        """As log-odds, if it has a calibrator."""
        return self.calibrator_.log_odds(decisions) if self.calibrator_ else decisions

    def reduce(self, vectors: Array) -> Array:
        return self.pca_.transform(vectors) if self.pca_ else vectors

    @property
    def reduced_width(self) -> int:
        return self.pca_.components if self.pca_ else self.n_features_in_

    def check(self) -> None:
        require(self.classes_.ndim == 1 and len(self.classes_) >= 2, "two classes or more")
        require(bool(self.pca) == bool(self.pca_), "principal components where pca is set")
        require(not self.pca_ or len(self.pca_.mean_) == self.n_features_in_, "one width")
        offsets = self.calibrator_.offsets_ if self.calibrator_ else self.classes_
        require(len(offsets) == len(self.classes_), "an offset for each class")

    # scikit-learn's calls, with its names for the arguments.

    def fit(self, X: Any, y: Any) -> Self:
        """`X` has a row for each sample. The labels `y` may be numbers or strings."""
        from sklearn.utils.multiclass import check_classification_targets
        from sklearn.utils.validation import validate_data

        vectors, names = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_classification_targets(names)
        classes, labels, sizes = np.unique(names, return_inverse=True, return_counts=True)
        if len(classes) < 2:
            raise InputError("the labels are all of one class. Give samples of two or more.")
        if obstacle := self.obstacle(sizes, vectors.shape[1]):
            warnings.warn(f"{obstacle} It is lowered for this fit.", stacklevel=2)
        self.fit_indexed(vectors, labels)
        self.classes_, self._training = classes, _Training(replace(self), vectors, labels)
        return self

    def decision_function(self, X: Any) -> Array:
        from sklearn.utils.validation import check_is_fitted, validate_data

        check_is_fitted(self, "classes_")
        return self.decisions(validate_data(self, X, reset=False, dtype=[np.float64, np.float32]))

    def predict(self, X: Any) -> Array:
        labels = winning_labels(self.calibrated(self.decision_function(X)))
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Array:
        """(N, classes). After `fit`, the first call cross-validates on its data to calibrate."""
        decisions = self.decision_function(X)
        if not self.calibrator_ and not hasattr(self, "_training"):
            raise InputError(NOT_CALIBRATED)
        calibrator = self.calibrator_ or self._training.calibrator
        return probability(by_class(calibrator.log_odds(decisions)))

    def score(self, X: Any, y: Any) -> float:
        """The accuracy."""
        return float(np.mean(self.predict(X) == np.ravel(y)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        tags.target_tags.required = True
        return tags


@dataclass
class _Training:
    """What `fit` was given, so that only those who ask for probabilities wait for more fits."""

    unfitted: Classifier
    vectors: Array
    labels: Array

    @cached_property
    def calibrator(self) -> Calibrator:
        vectors, labels = self.vectors, self.labels
        folds = np.empty(len(labels), int)
        folds[np.argsort(labels, kind="stable")] = np.arange(len(labels)) % CALIBRATION_FOLDS
        folds[np.bincount(labels)[labels] == 1] = -1  # Every fit needs every class.
        if folds.max() < 0:
            raise InputError("probabilities need a class of two samples or more. Add samples.")
        decisions, truth = [], []
        for held in (folds == fold for fold in np.unique(folds[folds >= 0])):
            model = replace(self.unfitted).fit_indexed(vectors[~held], labels[~held])
            decisions.append(model.decisions(vectors[held]))
            truth.append(labels[held])
        return Calibrator().fit(np.concatenate(decisions), np.concatenate(truth))


def winning_labels(decisions: Array) -> Array:
    return (decisions >= 0).astype(int) if decisions.ndim == 1 else decisions.argmax(axis=1)


def reject_blanks(decisions: Array, blank: Array) -> Array:
    """Two-class decisions, with those for the `blank` samples made negative."""
    return np.where(blank, np.minimum(decisions, -1), decisions) if blank.any() else decisions


def by_bayes_rule(joint: Array) -> Array:
    """From (classes, N) logs of prior times density: log-odds, or log-posteriors for many."""
    return joint[1] - joint[0] if len(joint) == 2 else (joint - np.logaddexp.reduce(joint)).T


def column_variances(variances: Array) -> Array:
    """For scaling columns: a column that is constant, but for rounding, gets the largest."""
    largest = variances.max() or 1.0
    return np.where(variances > 1e-20 * largest, variances, largest)
