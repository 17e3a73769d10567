"""Classifiers for Antifaces, whose detectors each accept a sample if their response is near zero.

They learn from the positive class alone. All thresholds scale together, so a decision value is
the configured scale less the one at which the sample would just be accepted.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Gt

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier
from hoglab.component import Share, fitted
from hoglab.errors import InputError
from hoglab.figures import Chart, Figure, Sheet


@dataclass(kw_only=True, eq=False)
class AcceptanceRule(Classifier):
    """After `fit`, detector i accepts when its size is at most `scale_ * spreads_[i]`."""

    recall: Share = 0.95
    """The share of training positives that the thresholds let through."""

    sets_threshold: ClassVar[bool] = True

    spreads_: Annotated[Array, Gt(0)] = fitted("reduced_width")
    scale_: float = fitted()

    def accepting_scale(self, sizes: Array) -> Array:
        """The scale at which each row of responses, in spreads, is just accepted."""
        raise NotImplementedError

    def learn(self, vectors: Array, labels: Array) -> None:
        if labels.max() > 1:
            kind = self.family_and_kind()[1]
            raise InputError(
                f"Only binary classification is supported by {kind}. Give two `classes`."
            )
        positives = vectors[labels == 1]
        self.spreads_ = np.maximum(np.sqrt(np.mean(positives**2, axis=0)), 1e-12)
        scales = self.accepting_scale(np.abs(positives) / self.spreads_)
        last = float(np.quantile(scales, self.recall, method="inverted_cdf"))
        self.scale_ = last * (1 + 1e-6)  # That sample passes, however it is rounded.

    def decide(self, vectors: Array) -> Array:
        return self.scale_ - self.accepting_scale(np.abs(vectors) / self.spreads_)

    def accepts(self, vectors: Array) -> Array:
        """(N, detectors): each detector's own verdict."""
        return np.abs(vectors) / self.spreads_ <= self.scale_

    def free_parameters(self, width: int) -> int:
        return width + 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class, tags.classifier_tags.poor_score = False, True
        return tags


@dataclass(kw_only=True, eq=False)
class Sequential(AcceptanceRule):
    """Every detector must accept, so a patch can leave at its first rejection."""

    def accepting_scale(self, sizes: Array) -> Array:
        return sizes.max(axis=1)

    def figures(self, vectors: Array, labels: Array) -> list[Figure]:
        accepted = self.accepts(self.reduce(vectors))
        positives, negatives = accepted[labels == 1], accepted[labels == 0]
        return [_survivors_chart(positives, negatives), *_independence_sheet(negatives)]


@dataclass(kw_only=True, eq=False)
class Vote(AcceptanceRule):
    """All detectors run, and enough of them must accept."""

    quorum: Share = 0.8
    """The share of detectors that must accept."""

    def accepting_scale(self, sizes: Array) -> Array:
        needed = max(math.ceil(self.quorum * sizes.shape[1] - 1e-9), 1)
        return np.sort(sizes, axis=1)[:, needed - 1]


def survivors(accepted: Array) -> Array:
    """The share of patches left after 0, 1, 2, ... detectors of a cascade."""
    return np.append(1, np.logical_and.accumulate(accepted, axis=1).mean(axis=0))


def _survivors_chart(positives: Array, negatives: Array) -> Chart:
    kept, alarms = survivors(positives), survivors(negatives)
    if_independent = np.append(1, np.cumprod(negatives.mean(axis=0)))
    caption = (
        "Training samples left after each detector of the cascade. On average it applies "
        f"{alarms[:-1].sum():.1f} detectors to a negative and {kept[:-1].sum():.1f} to a positive. "
        f"{alarms[-1]:.2%} of negatives pass them all; were false alarms independent, "
        f"{if_independent[-1]:.2%} would."
    )
    stages = np.arange(len(kept))
    series = {
        "positives": (stages, kept),
        "negatives": (stages, alarms),
        "negatives, if independent": (stages, if_independent),
    }
    return Chart("survivors", caption, "detectors applied", "share left", series)


def _independence_sheet(negatives: Array) -> list[Sheet]:
    if not 2 <= negatives.shape[1] <= 100:
        return []
    standard = (negatives - negatives.mean(axis=0)) / np.maximum(negatives.std(axis=0), 1e-12)
    correlations = standard.T @ standard / len(standard)
    pairs = correlations[np.triu_indices_from(correlations, 1)]
    caption = (
        "The correlation between two detectors' verdicts on negatives, from -1 (blue) to 1 (red). "
        f"Independent ones would have 0; these have {pairs.mean():.2f} on average, and "
        f"{pairs.max():.2f} at most."
    )
    return [Sheet("independence", caption, [correlations], signed=True)]
