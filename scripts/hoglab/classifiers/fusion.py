"""Late fusion: one decision from those of several models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.calibration import Calibrator
from hoglab.classifiers.image_classifier import ImageClassifier, Labeller
from hoglab.component import fitted, require


@dataclass(kw_only=True, eq=False)
class Fusion(Labeller):
    """`decisions` are the members' own, side by side: (N, members) or (N, members, classes)."""

    members: list[ImageClassifier]
    rule: Literal["mean", "max"]
    raw: bool = False
    """Whether to join the members' decision values as they are, and not as log-odds."""

    member_calibrators_: list[Calibrator] = fitted()
    """There are none if `raw`."""
    calibrator_: Calibrator | None = fitted()
    """Of the joined values. A model of format 1 has none, but has `rescalings_`."""
    rescalings_: list[tuple[float, float]] | None = fitted(default=None)

    def fit(self, decisions: Array, labels: Array, shifts: Array, balanced: bool) -> Self:
        """Calibrate on held-out decisions. The arguments are those of `Calibrator.fit`."""
        self.member_calibrators_ = [
            Calibrator().fit(values, labels, shifts, balanced)
            for values in ([] if self.raw else decisions.swapaxes(0, 1))
        ]
        if len(self.classes) == 2 and not self.raw:
            shifts = np.arange(2.0)  # A maximum of log-odds leans to the positive class.
        self.calibrator_ = Calibrator().fit(self._joined(decisions), labels, shifts, balanced)
        return self

    def log_odds(self, decisions: Array) -> Array:
        joined = self._joined(decisions)
        return self.calibrator_.log_odds(joined) if self.calibrator_ else joined

    def models(self) -> list[ImageClassifier]:
        return self.members

    @property
    def is_calibrated(self) -> bool:
        return self.calibrator_ is not None

    def decide(self, batch: Sequence[Any]) -> Array:
        each = [member.raw_decisions(member.feature.transform(batch)) for member in self.members]
        return self.log_odds(np.stack(each, axis=1))

    def check(self) -> None:
        count = len(self.members)
        require(count and all(one.classes == self.classes for one in self.members), "its classes")
        require(len(self.member_calibrators_) == count * (not self.raw), "calibrated members")
        require(self.rescalings_ is None or len(self.rescalings_) == count, "rescaled members")
        for calibrator in filter(None, [*self.member_calibrators_, self.calibrator_]):
            require(len(calibrator.offsets_) == len(self.classes), "an offset for each class")

    def _joined(self, decisions: Array) -> Array:
        values = list(decisions.swapaxes(0, 1))
        for index, calibrator in enumerate(self.member_calibrators_):
            values[index] = calibrator.log_odds(values[index])
        for index, (scale, offset) in enumerate(self.rescalings_ or []):
            values[index] = scale * values[index] + offset
        return np.mean(values, axis=0) if self.rule == "mean" else np.max(values, axis=0)
