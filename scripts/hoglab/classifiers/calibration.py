"""The one calibrator: from decision values to log-odds and probabilities.

It is a logistic regression with one scale for all classes (temperature scaling; Guo et al. 2017)
and at most one more parameter for their offsets, so a few dozen samples are enough to fit it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hoglab.arrays import Array
from hoglab.component import Component, Positive, fitted

MIN_SCALE = 1e-3
"""In log-odds for a typical lead. Being positive, the scale never reverses a ranking."""
SHIFT_PRIOR = 3.0
"""The standard deviation of a Gaussian prior on how far the classes are shifted."""
KNEES = (1.0, 0.1)
"""Those tried, as shares of the typical lead."""
KNEE_EVIDENCE = 3.0
"""The log-likelihood that a knee must gain to be used."""
ROWS_AT_ONCE = 2048


@dataclass(kw_only=True, eq=False)
class Calibrator(Component):
    """Fit it on decisions about samples that their model did not learn from.

    Decisions are (N,) for two classes and (N, classes) for more, and so are the log-odds.
    """

    scale_: Positive = fitted()
    offsets_: Array = fitted("classes")
    knee_: Positive | None = fitted(default=None)
    """Past this, a lead counts only by its logarithm. Densities give leads of thousands."""

    def fit(
        self, decisions: Array, labels: Array, shifts: Array | None = None, balanced: bool = False
    ) -> Self:
        """The offsets are a fitted multiple of `shifts`. Without them, no winner changes.

        With `balanced`, the probabilities are those of classes that are equally common.
        """
        lags = _lags(decisions)
        shifts = np.zeros(lags.shape[1]) if shifts is None else shifts - shifts.mean()
        weights = 1 / np.bincount(labels)[labels] if balanced else np.ones(len(labels))
        weights /= weights.mean()
        lead = float(np.median(-np.partition(lags, -2)[:, -2]) or np.abs(lags).max() or 1)
        fits = []
        for knee in (None, *(share * lead for share in KNEES)):
            unit = float(_bent(lead, knee))
            loss, scale, shift = _fit_logistic(_bent(lags, knee) / unit, shifts, labels, weights)
            fits.append((loss + KNEE_EVIDENCE * bool(knee), scale / unit, shift * shifts, knee))
        _, self.scale_, self.offsets_, self.knee_ = min(fits, key=lambda fit: fit[0])
        return self

    def fit_scores(self, scores: Array, is_positive: Array) -> Self:
        """Platt scaling, for scores whose zero means nothing, such as those of detections."""
        centre, spread = float(scores.mean()), float(scores.std()) or 1.0
        logits = np.column_stack([np.zeros(len(scores)), (scores - centre) / spread])
        labels, shifts = is_positive.astype(int), np.array([0.0, SHIFT_PRIOR])
        _, scale, shift = _fit_logistic(logits, shifts, labels, np.ones(len(labels)))
        self.scale_, self.knee_ = scale / spread, None
        self.offsets_ = shift * shifts - [0, self.scale_ * centre]
        return self

    def log_odds(self, decisions: Array) -> Array:
        """Of class 1 against class 0; or of each class against all the others."""
        blocks = np.array_split(decisions, len(decisions) // ROWS_AT_ONCE + 1)
        return np.concatenate([self._log_odds(block) for block in blocks])

    def _log_odds(self, decisions: Array) -> Array:
        logits = self.scale_ * _bent(_lags(decisions), self.knee_) + self.offsets_
        if decisions.ndim == 1:
            return logits[:, 1] - logits[:, 0]
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(logits)
        winners = np.arange(len(odds)), logits.argmax(axis=1)
        odds[winners] = 0  # Apart from the winner's 1, which would drown them in rounding.
        losers = odds.sum(axis=1, keepdims=True)
        log_odds = logits - np.log1p(losers - odds)
        log_odds[winners] = -np.log(np.maximum(losers[:, 0], np.finfo(float).tiny))
        return log_odds.astype(np.float32)  # A study keeps these for every sample and model.


def probability(log_odds: Array) -> Array:
    return np.exp(-np.logaddexp(0, -log_odds, dtype=np.float64))


def by_class(decisions: Array) -> Array:
    """(N, classes), also for two classes: then a column against class 1, and one for it."""
    return np.column_stack([-decisions, decisions]) if decisions.ndim == 1 else decisions


def winning_values(decisions: Array) -> Array:
    """The value in favour of each sample's winning class."""
    return by_class(decisions).max(axis=1)


def _lags(decisions: Array) -> Array:
    """(N, classes): how far each class is behind the winner, as a negative number."""
    decisions = decisions.astype(np.float64)
    if decisions.ndim == 1:
        return np.minimum(by_class(decisions), 0)
    return decisions - decisions.max(axis=1, keepdims=True)


def _bent(lags: Array | float, knee: float | None) -> Array:
    return np.asarray(lags) if knee is None else knee * np.arcsinh(lags / knee)


def _fit_logistic(
    values: Array, shifts: Array, labels: Array, weights: Array
) -> tuple[float, float, float]:
    """The least loss of softmax(scale x values + shift x shifts), and its scale and shift."""
    from scipy.optimize import minimize

    # As in Platt's method the labels are softened, since no mistake in N samples is no certainty.
    doubt, rows = 1 / (len(labels) + 2), np.arange(len(labels))
    targets = np.full(values.shape, doubt / (values.shape[1] - 1))
    targets[rows, labels] = 1 - doubt

    def moments(shares: Array) -> Array:
        return np.array([np.einsum("ij,ij->i", shares, values), shares @ shifts]) @ weights

    observed, precision = moments(targets), np.array([0, SHIFT_PRIOR**-2])

    def loss_and_gradient(parameters: Array) -> tuple[float, Array]:
        logits = parameters[0] * values + parameters[1] * shifts
        peaks = logits.max(axis=1, keepdims=True)
        odds = np.exp(logits - peaks)
        totals = odds.sum(axis=1, keepdims=True)
        loss = weights @ (peaks + np.log(totals))[:, 0] - parameters @ observed
        gradient = moments(odds / totals) - observed + precision * parameters
        return loss + precision @ parameters**2 / 2, gradient

    bounds = [(MIN_SCALE, None), (None, None)]
    best = minimize(loss_and_gradient, [1.0, 0.0], jac=True, method="L-BFGS-B", bounds=bounds)
    return float(best.fun), float(best.x[0]), float(best.x[1])
