"""All the models of a classify study side by side, and the tables that say how they did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import winning_labels
from hoglab.datasets.folds import Folds
from hoglab.evaluation.confusion import confusion_matrix, mcnemar_p
from hoglab.evaluation.outcome import Outcome, deciding_metric
from hoglab.evaluation.roc import corners, roc_curve

ROC_COLUMNS = ["model", "false_positive_rate", "true_positive_rate", "threshold"]


@dataclass
class Comparison:
    folds: Folds
    outcomes: dict[str, Outcome]
    metric: str

    @classmethod
    def load(
        cls, folds: Folds, job: dict[str, Any], files: Sequence[str], tested: str | None = None
    ) -> "Comparison":
        """`tested` is the file of every model's decisions on the test set."""
        outcomes = dict(zip(job["models"], map(Outcome.load, files), strict=True))
        if tested:
            for outcome, decisions in zip(outcomes.values(), np.load(tested).values(), strict=True):
                outcome.decisions["test"] = decisions
        return cls(folds, outcomes, deciding_metric(job["metric"], folds))

    def best(self, among: Sequence[str] | None = None) -> str:
        """By validation alone. Of equals, the first."""
        names = among or list(self.outcomes)
        return max(names, key=lambda name: self.outcomes[name].merit(self.folds, self.metric))

    def metrics(self, model: str, split: str = "test") -> dict[str, float]:
        return self.outcomes[model].metrics(self.folds, split)

    def labels(self, split: str = "test") -> Array:
        return self.folds.labels[self.folds.rows(split)]

    def confusion(self, model: str) -> Array:
        predicted = winning_labels(self.outcomes[model].decisions["test"])
        return confusion_matrix(self.labels(), predicted, len(self.folds.classes))

    def p_value(self, first: str, second: str) -> float:
        """Of the difference between two models' test errors."""
        return mcnemar_p(*(self.outcomes[m].right(self.folds, "test") for m in (first, second)))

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

    def roc_rows(self) -> list[tuple[Any, ...]]:
        return [
            (model, *point)
            for model in (self.outcomes if self.has_roc else [])
            for point in np.round(self.roc(model), 6).T
        ]
