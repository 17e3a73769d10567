"""What a detector found in one image."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from annotated_types import Ge

from hoglab.arrays import Array, Boxes
from hoglab.classifiers.calibration import probability
from hoglab.data.boxes import labels_of

Label = Annotated[int, Ge(0)]
"""An index into a list of classes."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Parallel arrays, best detection first. A mask, a slice or indices select some of them.

    `np.asarray` gives the (N, 6) rows of x, y, width, height, score and class index.
    """

    boxes: Boxes
    """(N, 4) x, y, width and height."""
    scores: Array
    class_indices: Array
    classes: Sequence[str]
    """All that the detector knows."""
    tracks: Array | None = None
    """The track numbers, if the detections were confirmed over frames."""
    path: Path | None = None
    """The image's file, if it came from one."""

    @classmethod
    def of(cls, rows: Boxes, classes: Sequence[str], path: Path | None = None) -> Self:
        """From an array as `Detector.detect` gives it."""
        return cls(rows[:, :4], rows[:, 4], labels_of(rows), classes, path=path)

    @property
    def labels(self) -> Array:
        """The class name of each."""
        return np.array(self.classes)[self.class_indices]

    @property
    def probabilities(self) -> Array:
        """The scores, which are log-odds, from 0 to 1."""
        return probability(self.scores)

    def counts(self) -> dict[str, int]:
        """How many there are of each class, zeros included."""
        counts = np.bincount(self.class_indices, minlength=len(self.classes))
        return dict(zip(self.classes, counts.tolist(), strict=True))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[chosen])
        return replace(
            self,
            boxes=self.boxes[rows],
            scores=self.scores[rows],
            class_indices=self.class_indices[rows],
            tracks=None if self.tracks is None else self.tracks[rows],
        )

    def __array__(self, dtype: Any = float, copy: bool | None = None) -> Boxes:
        return np.column_stack([self.boxes, self.scores, self.class_indices]).astype(dtype)
