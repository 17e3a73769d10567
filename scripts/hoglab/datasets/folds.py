"""Which samples train, which validate, and which are kept for the test."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoglab.arrays import Array

TEST = -1
SPLITS = ("train", "validation", "test")


@dataclass
class Folds:
    """Arrays with a row for each sample. A copy has the fold of its original."""

    classes: list[str]
    labels: Array
    fold: Array
    """From 0, or `TEST`."""
    fits: Array
    """Whether models learn from it."""
    validates: Array
    """Whether it is scored by the model that did not see its fold."""
    is_copy: Array

    @classmethod
    def plain(cls, classes: list[str], labels: Array, fold: Array) -> "Folds":
        """With no copies, so that every training sample both fits and validates."""
        return cls(classes, labels, fold, fold != TEST, fold != TEST, np.zeros(len(fold), bool))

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

    def save(self, folder: Path) -> None:
        np.savez(folder / "folds.npz", **vars(self))

    @classmethod
    def load(cls, folder: str | Path) -> "Folds":
        with np.load(Path(folder) / "folds.npz") as arrays:
            return cls(**{**arrays, "classes": arrays["classes"].tolist()})
