"""A classifier run over any number of files, in batches."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np

from hoglab.classifiers.calibration import by_class, probability
from hoglab.data.images import read_image
from hoglab.data.tables import as_text, from_text
from hoglab.errors import InputError, raise_if_unread
from hoglab.parallel import progress

BATCH = 128
"""How many images' vectors are held at once."""


class Prediction(NamedTuple):
    image: str
    label: str
    score: float
    probability: float | None
    """None from a model of format 1, whose score is not calibrated."""


def classify_files(model: Any, paths: list[Path], top: int = 1) -> Iterator[Prediction]:
    """Each file's `top` labels, best first. Then one error names any that could not be read."""
    faults: list[str] = []
    for start in progress(range(0, len(paths), BATCH), "batch"):
        batch = paths[start : start + BATCH]
        try:
            scores = model.decision_function(batch)
        except InputError:
            readable = [path for path in batch if _is_readable(path, faults)]
            if readable == batch:  # The fault lies elsewhere.
                raise
            batch, scores = readable, model.decision_function(readable)
        for path, row in zip(batch, by_class(scores), strict=True):
            # Ties fall as in `predict`: to the second of two classes, and to the first of more.
            ranked = np.argsort(-row, kind="stable") if len(row) > 2 or row[1] else [1, 0]
            for label in ranked[:top]:
                chance = float(probability(row[label])) if model.is_calibrated else None
                yield Prediction(str(path), model.classes[label], float(row[label]), chance)
    raise_if_unread(faults)


def write_predictions(predictions: Iterable[Prediction], stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(Prediction._fields)
    for image, label, score, chance in predictions:
        shown = "" if chance is None else f"{chance:.6g}"
        writer.writerow([as_text(image), as_text(label), f"{score:.6g}", shown])


def read_predictions(path: Path) -> list[Prediction]:
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as table:
        _, *rows = csv.reader(table)
    return [
        Prediction(from_text(image), from_text(label), float(score), float(p) if p else None)
        for image, label, score, p in rows
    ]


def _is_readable(path: Path, faults: list[str]) -> bool:
    try:
        read_image(path)
    except InputError as error:
        faults.append(str(error))
        return False
    return True
