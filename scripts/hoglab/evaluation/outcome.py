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
from hoglab.evaluation.calibrating import Reliability
from hoglab.evaluation.confusion import confusion_matrix, mean_class_accuracy
from hoglab.evaluation.intervals import error_interval
from hoglab.evaluation.roc import auc, roc_curve, true_rate_at

FALSE_RATES = (0.001, 0.01, 0.1)
_TRAINING_SPLITS = ("train", "validation")


@dataclass
class Outcome:
    decisions: dict[str, Array]
    """Calibrated log-odds by split, in the order of `Folds.rows`.

    Validation's come from models and calibrators that did not see them. The test's are added by
    `Comparison.load`, once all training is over.
    """
    notes: dict[str, Any] = field(default_factory=dict)
    """Plain facts about the model, for the report."""
    raw: dict[str, Array] = field(default_factory=dict)
    """A classifier's own decision values, which fusion starts from."""

    def metrics(self, folds: Folds, split: str) -> dict[str, float]:
        if split not in self.decisions:
            return {}
        return measure(self.decisions[split], folds, split, self.raw.get(split))

    def right(self, folds: Folds, split: str) -> Array:
        return winning_labels(self.decisions[split]) == folds.labels[folds.rows(split)]

    def merit(self, folds: Folds, metric: str) -> tuple[float, float]:
        """What every choice is made by: the validation figure, with ties broken by the AUC."""
        metrics = self.metrics(folds, "validation")
        return round(higher_is_better(metric, metrics[metric]), 9), metrics.get("auc", 0.0)

    def save(self, path: str | Path) -> None:
        arrays: dict[str, Any] = self.decisions | {f"raw {k}": v for k, v in self.raw.items()}
        np.savez(path, notes=json.dumps(self.notes), **arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Outcome":
        with np.load(path) as arrays:
            return cls(
                {split: arrays[split] for split in _TRAINING_SPLITS},
                json.loads(str(arrays["notes"])),
                {s: arrays[f"raw {s}"] for s in _TRAINING_SPLITS if f"raw {s}" in arrays},
            )


def measure(
    log_odds: Array, folds: Folds, split: str, ranking: Array | None = None
) -> dict[str, float]:
    """ROC figures use `ranking` if there is one, since several calibrators mix up an order."""
    rows = folds.rows(split)
    if not len(rows):
        return {}
    labels, predicted = folds.labels[rows], winning_labels(log_odds)
    confusion = confusion_matrix(labels, predicted, len(folds.classes))
    low, high = error_interval(predicted != labels, folds.groups[rows])
    metrics = {
        "error": float(np.mean(predicted != labels)),
        "error_low": low,
        "error_high": high,
        "mean_class_accuracy": mean_class_accuracy(confusion),
        "ece": Reliability.of(log_odds, labels).calibration_error,
    }
    if len(confusion) == 2 and confusion.sum(axis=1).all():
        curve = roc_curve(log_odds if ranking is None else ranking, labels)[:2]
        metrics["auc"] = auc(*curve)
        metrics |= {f"tpr_at_fpr_{rate}": true_rate_at(*curve, rate) for rate in FALSE_RATES}
    return metrics


def higher_is_better(metric: str, value: Any) -> Any:
    return -value if metric == "error" else value


def deciding_metric(configured: str | None, folds: Folds) -> str:
    """By default the error, unless unequal or many classes make the mean class accuracy fairer."""
    if configured == "auc" and len(folds.classes) > 2:
        raise InputError("metric: auc is for two classes. Use mean_class_accuracy.")
    rows = folds.rows("train" if folds.fits.any() else "test")
    counts = np.bincount(folds.labels[rows], minlength=len(folds.classes))
    two_equal_classes = len(counts) == 2 and counts.min() > 0.9 * counts.max()
    return configured or ("error" if two_equal_classes else "mean_class_accuracy")
