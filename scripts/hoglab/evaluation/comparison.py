"""All the models of a classify study side by side, and the tables that say how they did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import winning_labels
from hoglab.classifiers.calibration import by_class, probability
from hoglab.datasets.folds import Folds
from hoglab.evaluation.confusion import confusion_matrix, precision_and_recall
from hoglab.evaluation.intervals import mcnemar_p
from hoglab.evaluation.outcome import Outcome, deciding_metric
from hoglab.evaluation.roc import corners, roc_curve

ROC_COLUMNS = ["model", "false_positive_rate", "true_positive_rate", "threshold"]


class Suspect(NamedTuple):
    """A sample whose label a model doubts."""

    row: int
    label: str
    label_probability: float
    predicted: str
    predicted_probability: float


@dataclass
class Comparison:
    folds: Folds
    outcomes: dict[str, Outcome]
    metric: str
    is_calibrated: bool = True
    """False for a given model of format 1, whose decisions are not log-odds."""

    @classmethod
    def load(
        cls, folds: Folds, job: dict[str, Any], files: Sequence[str], tested: str | None = None
    ) -> "Comparison":
        """`tested` is the file of every model's decisions on the test set.

        A study that is given a finished model has no `files` of training.
        """
        trained = list(map(Outcome.load, files)) or [Outcome({})]
        outcomes = dict(zip(job["models"], trained, strict=True))
        if tested:
            for outcome, decisions in zip(outcomes.values(), np.load(tested).values(), strict=True):
                outcome.decisions["test"] = decisions
        metric = deciding_metric(job["metric"], folds)
        return cls(folds, outcomes, metric, job.get("is_calibrated", True))

    def best(self, among: Sequence[str] | None = None) -> str:
        """By validation alone. Of equals, the first."""
        names = among or list(self.outcomes)
        if len(names) == 1:
            return names[0]
        return max(names, key=lambda name: self.outcomes[name].merit(self.folds, self.metric))

    def metrics(self, model: str, split: str = "test") -> dict[str, float]:
        metrics = self.outcomes[model].metrics(self.folds, split)
        return {key: metrics[key] for key in metrics if key != "ece" or self.is_calibrated}

    @property
    def test_metric(self) -> str:
        """`metric`, unless the test set cannot give it: one of a single class has no AUC."""
        return self.metric if self.metric in self.metrics(self.best()) else "error"

    def labels(self, split: str = "test") -> Array:
        return self.folds.labels[self.folds.rows(split)]

    def confusion(self, model: str, split: str = "test") -> Array:
        predicted = winning_labels(self.outcomes[model].decisions[split])
        return confusion_matrix(self.labels(split), predicted, len(self.folds.classes))

    def p_value(self, first: str, second: str) -> float:
        """Of the difference between two models' test errors."""
        ours, theirs = (self.outcomes[model].right(self.folds, "test") for model in (first, second))
        return mcnemar_p(ours, theirs, self.folds.groups[self.folds.rows("test")])

    def suspects(self) -> list[Suspect]:
        """The best model's mistakes in validation, with the least probable label first."""
        log_odds = self.outcomes[self.best()].decisions.get("validation")
        if log_odds is None:
            return []
        rows, names = self.folds.rows("validation"), self.folds.classes
        labels, predicted = self.labels("validation"), winning_labels(log_odds)
        chances = probability(by_class(log_odds))
        suspects = [
            Suspect(row, names[label], shares[label], names[winner], shares[winner])
            for row, label, winner, shares in zip(rows, labels, predicted, chances, strict=True)
            if label != winner
        ]
        return sorted(suspects, key=lambda suspect: suspect.label_probability)

    @property
    def has_roc(self) -> bool:
        return len(self.folds.classes) == len(np.unique(self.labels())) == 2

    def roc(self, model: str) -> list[Array]:
        """The test curve's corners: false positive rates, true positive rates, thresholds."""
        curve = roc_curve(self.outcomes[model].decisions["test"], self.labels())
        return [column[corners(*curve[:2])] for column in curve]

    def metric_rows(self) -> list[dict[str, Any]]:
        return [
            {"model": model, "split": name, "metric": metric, "value": round(value, 6)}
            for model in self.outcomes
            for name, split in self.folds.splits().items()
            for metric, value in self.metrics(model, split).items()
        ]

    def class_rows(self, model: str, split: str = "test") -> list[dict[str, Any]]:
        confusion = self.confusion(model, split)
        columns = self.folds.classes, confusion.sum(axis=1), *precision_and_recall(confusion)
        keys = "class", "samples", "precision", "recall", "f1"
        return [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)]

    def roc_rows(self) -> list[tuple[Any, ...]]:
        return [
            (model, *point)
            for model in (self.outcomes if self.has_roc else [])
            for point in np.round(self.roc(model), 6).T
        ]
