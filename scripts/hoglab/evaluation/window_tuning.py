"""Tuning a scorer's classifier on windows, before any scanning."""

from dataclasses import replace
from typing import Any

import numpy as np

from hoglab.data.photos import Photo
from hoglab.datasets.folds import NEVER_HELD_OUT, Folds
from hoglab.datasets.training_set import TrainingSet, for_training
from hoglab.detection.mining import first_windows
from hoglab.detection.window_files import load_windows
from hoglab.evaluation.roc import auc, corners, roc_curve
from hoglab.evaluation.sweeps import COLUMNS, Sweep, classifier_points
from hoglab.evaluation.validation import Validator


def tune(
    scorer: Any,
    sweep: dict[str, list[Any]],
    training: TrainingSet,
    folder: str,
    photos: list[Photo],
    aspect: float | None,
) -> dict[str, Any]:
    """Sweep on the windows in `folder`, against those of the validation `photos`.

    Of several classes and shapes, the one with the most examples decides for all. Gives the
    results as plain data.
    """
    usable = [for_training(photo, training.shapes, aspect, []) for photo in photos]
    bank = replace(scorer, mirror=False).bank(training.shapes)
    all_held = first_windows(bank, replace(training, photos=usable, crops=[], upright=True))
    member = int(np.argmax([len(own.positives) for own in all_held]))
    scorer, windows, held = bank.members[member], load_windows(folder, member), all_held[member]
    sets = [windows.positives, windows.negatives[0], held.positives, held.negatives[0]]
    counts = [len(one) for one in sets]
    labels, validates = np.repeat([1, 0, 1, 0], counts), np.repeat([0, 0, 1, 1], counts) == 1
    folds = Folds.plain(["background", "object"], labels, np.where(validates, 0, NEVER_HELD_OUT))
    validator = Validator(folds, scorer.describe(sets))
    trial = Sweep(folds, lambda _: validator, "windows", scorer.classifier.spec(), "auc")
    _, classifier, outcome = trial.run(classifier_points("windows", sweep))
    curve = roc_curve(outcome.raw["validation"], labels[validates])[:2]
    return {
        "classifier": classifier.spec(),
        "swept": {setting: classifier.spec().get(setting) for setting in sweep},
        "rows": [dict(zip(COLUMNS, row, strict=True)) for row in trial.rows],
        "auc": auc(*curve),
        "roc": [rates[corners(*curve)].tolist() for rates in curve],
    }
