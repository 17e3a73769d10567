"""Which samples train, which validate, and which are kept for the test."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from hoglab.arrays import Array

TEST = -1
NEVER_HELD_OUT = -2
"""The fold of training samples where the user gives a validation set, which is then fold 0."""
SPLITS = ("train", "validation", "test")
_COLUMNS = ("labels", "fold", "fits", "validates", "is_copy", "groups")


@dataclass
class Folds:
    """Arrays with a row for each sample. A copy has the fold and the group of its original.

    The jobs that train and choose get no test rows.
    """

    classes: list[str]
    labels: Array
    fold: Array
    """From 0, or `TEST`, or `NEVER_HELD_OUT`."""
    fits: Array
    """Whether models learn from it."""
    validates: Array
    """Whether it is scored by the model that did not see its fold."""
    is_copy: Array
    groups: Array
    """Within a split, samples with the same number are not independent of each other."""
    names: dict[str, str] = field(default_factory=lambda: {split: split for split in SPLITS})
    """What the user calls each split. With no test set, `test` repeats the validation set."""

    @classmethod
    def plain(cls, classes: list[str], labels: Array, fold: Array) -> Self:
        """With no copies and no groups."""
        fits = fold == NEVER_HELD_OUT if NEVER_HELD_OUT in fold else fold != TEST
        rows = np.arange(len(fold))
        return cls(classes, labels, fold, fits, fold >= 0, np.zeros(len(fold), bool), rows)

    def fitting(self, without_fold: int | None = None) -> Array:
        """The rows to learn from."""
        return np.flatnonzero(self.fits & (self.fold != without_fold))

    def held_out(self) -> Iterator[tuple[int, Array]]:
        """Each fold, and the rows that validate it."""
        for fold in np.unique(self.fold[self.validates]).tolist():
            yield fold, np.flatnonzero(self.validates & (self.fold == fold))

    def rows(self, split: str) -> Array:
        """The rows that a split's figures are taken on."""
        masks = (self.fits & ~self.is_copy, self.validates, self.fold == TEST)
        return np.flatnonzero(masks[SPLITS.index(split)])

    def splits(self) -> dict[str, str]:
        """By name, each split that has samples of its own."""
        named: dict[str, str] = {}
        for split in SPLITS:
            if len(self.rows(split)):
                named.setdefault(self.names[split], split)
        return named

    @property
    def has_test(self) -> bool:
        return "test" in self.splits().values()

    def save(self, folder: Path) -> None:
        notes = json.dumps({"classes": self.classes, "names": self.names})
        columns = {name: getattr(self, name) for name in _COLUMNS}
        np.savez(folder / "folds.npz", notes=notes, **columns)

    @classmethod
    def load(cls, *folders: str | Path) -> Self:
        """Of the training samples, the test samples, or both one after the other."""
        parts = [dict(np.load(Path(folder) / "folds.npz")) for folder in folders]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in _COLUMNS}
        return cls(**json.loads(str(parts[-1]["notes"])) | columns)
