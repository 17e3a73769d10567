"""What scanning and choosing hand on: each photo's candidates, and the choice made on them."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from hoglab.arrays import Boxes
from hoglab.data.photos import LabelledPhotos
from hoglab.detection.postprocessing import Postprocessor

Scans = dict[str, list[Boxes]]
"""By model, the (N, 6) boxes in each photo of one set."""


@dataclass
class Choice:
    """What a study decided on its validation photos, or took over from a finished model."""

    best: str
    metric: str
    classes: list[str]
    postprocessors: dict[str, Postprocessor]
    """By model."""
    validation: str | None = None
    """The name of the set that decided. None for a finished model."""
    generated: bool = False
    """Whether that set is of scenes that were composed from crops."""
    false_alarms: float | None = None
    """The rate an image that set the thresholds, if it was not the best F1."""

    def save(self, path: str | Path) -> None:
        Path(path).write_text(json.dumps(vars(self), default=Postprocessor.settings))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        saved = json.loads(Path(path).read_text())
        settings = saved.pop("postprocessors")
        return cls(
            **saved, postprocessors={key: Postprocessor(**settings[key]) for key in settings}
        )

    def load_detections(
        self, paths: Sequence[str], sets: Mapping[str, LabelledPhotos]
    ) -> dict[str, Scans]:
        """As `load_candidates`, with calibrated scores and one label an object."""
        return {
            split: {
                model: [postprocessor.apply(found, -math.inf) for found in scans[model]]
                for model, postprocessor in self.postprocessors.items()
            }
            for split, scans in load_candidates(paths, list(self.postprocessors), sets).items()
        }


def save_candidates(path: str | Path, found: Sequence[Boxes]) -> None:
    counts = np.array([len(boxes) for boxes in found], int)
    np.savez(path, boxes=np.vstack([np.empty((0, 6)), *found]), counts=counts)


def load_candidates(
    paths: Sequence[str], models: Sequence[str], sets: Mapping[str, LabelledPhotos]
) -> dict[str, Scans]:
    """By set. `paths` are the first model's shards, then the second's, and so on."""
    found = _each_photo(paths)
    scans: dict[str, Scans] = {split: {} for split in sets}
    for model in models:
        for split, labelled in sets.items():
            scans[split][model] = [next(found) for _ in labelled.photos]
    return scans


def _each_photo(paths: Sequence[str]) -> Iterator[Boxes]:
    for path in paths:
        with np.load(path) as saved:
            yield from np.split(saved["boxes"], np.cumsum(saved["counts"]))[:-1]
