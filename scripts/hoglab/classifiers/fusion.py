"""Late fusion: one decision from those of several models."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from hoglab.arrays import Array
from hoglab.classifiers.image_classifier import ImageClassifier, Labeller
from hoglab.component import require

Rule = Literal["mean", "max"]
UNCALIBRATED = (1.0, 0.0)


@dataclass(kw_only=True, eq=False)
class Fusion(Labeller):
    members: list[ImageClassifier]
    rule: Rule
    calibrations: list[tuple[float, float]]
    """Each member's scale and offset."""

    def models(self) -> list[ImageClassifier]:
        return self.members

    def decide(self, batch: Sequence[Any]) -> Array:
        return self.fuse([member.decide(batch) for member in self.members])

    def fuse(self, decisions: Sequence[Array]) -> Array:
        pairs = zip(decisions, self.calibrations, strict=True)
        calibrated = [scale * values + offset for values, (scale, offset) in pairs]
        return np.mean(calibrated, axis=0) if self.rule == "mean" else np.max(calibrated, axis=0)

    def check(self) -> None:
        require(0 < len(self.members) == len(self.calibrations), "a calibration for each member")
        require(all(member.classes == self.classes for member in self.members), "the same classes")


def are_alike(members: Sequence[ImageClassifier]) -> bool:
    """Whether their decision values share a scale, as the margins of SVMs do. Votes do not."""
    classifiers = [member.classifier for member in members]
    return len({(type(each), getattr(each, "multiclass", None)) for each in classifiers}) == 1


def calibrate(decisions: Array, labels: Array) -> tuple[float, float]:
    """The scale and offset that turn validation decisions into log-odds (Platt scaling)."""
    from sklearn.linear_model import LogisticRegression

    truth = labels if decisions.ndim == 1 else labels[:, None] == np.arange(decisions.shape[1])
    spread = float(decisions.std()) or 1.0
    line = LogisticRegression(C=100).fit(decisions.reshape(-1, 1) / spread, truth.ravel())
    return float(line.coef_[0, 0]) / spread, float(line.intercept_[0])
