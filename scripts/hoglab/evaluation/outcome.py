"""What a model decided for each split, and the figures of merit that follow."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.base import winning_labels
from hoglab.datasets.folds import Folds
from hoglab.errors import InputError
from hoglab.evaluation.confusion import confusion_matrix, mean_class_accuracy, wilson_interval
from hoglab.evaluation.roc import auc, roc_curve, true_rate_at

FALSE_RATES = (0.001, 0.01, 0.1)


@dataclass
class Outcome:
    decisions: dict[str, Array]
    """By split, in the order of `Folds.rows`. Validation's come from the fold models.

    The test's are added by `Comparison.load`, once all training is over.
    """
    notes: dict[str, Any] = field(default_factory=dict)
    """Plain facts about the model, for the report."""

    def metrics(self, folds: Folds, split: str) -> dict[str, float]:
        return measure(self.decisions[split], folds.labels[folds.rows(split)], len(folds.classes))

    def right(self, folds: Folds, split: str) -> Array:
        return winning_labels(self.decisions[split]) == folds.labels[folds.rows(split)]

    def merit(self, folds: Folds, metric: str) -> tuple[float, float]:
        """What every choice is made by: the validation figure, with ties broken by the AUC."""
        metrics = self.metrics(folds, "validation")
        return round(higher_is_better(metric, metrics[metric]), 9), metrics.get("auc", 0.0)

    def save(self, path: str | Path) -> None:
        arrays: dict[str, Any] = self.decisions
        np.savez(path, notes=json.dumps(self.notes), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Outcome":
        with np.load(path) as arrays:
            decisions = {split: arrays[split] for split in ("train", "validation")}
            return cls(decisions, json.loads(str(arrays["notes"])))


def measure(decisions: Array, labels: Array, classes: int) -> dict[str, float]:
    if not len(labels):
        return {}
    confusion = confusion_matrix(labels, winning_labels(decisions), classes)
    wrong = len(labels) - int(confusion.trace())
    low, high = wilson_interval(wrong, len(labels))
    metrics = {
        "error": wrong / len(labels),
        "error_low": low,
        "error_high": high,
        "mean_class_accuracy": mean_class_accuracy(confusion),
    }
    if classes == 2 and confusion.sum(axis=1).all():
        curve = roc_curve(decisions, labels)[:2]
        metrics["auc"] = auc(*curve)
        metrics |= {f"tpr_at_fpr_{rate}": true_rate_at(*curve, rate) for rate in FALSE_RATES}
    return metrics


def higher_is_better(metric: str, value: Any) -> Any:
    return -value if metric == "error" else value


def deciding_metric(configured: str | None, folds: Folds) -> str:
    """By default the error, unless unequal or many classes make the mean class accuracy fairer."""
    if configured == "auc" and len(folds.classes) > 2:
        raise InputError("metric: auc is for two classes. Use mean_class_accuracy.")
    counts = np.bincount(folds.labels[folds.rows("validation")])
    two_equal_classes = len(counts) == 2 and counts.min() > 0.9 * counts.max()
    return configured or ("error" if two_equal_classes else "mean_class_accuracy")
