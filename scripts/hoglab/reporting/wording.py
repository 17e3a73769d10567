"""Numbers and lists as a sentence has them."""

import math
from collections.abc import Iterable

METRIC_NAMES = {"error": "error", "mean_class_accuracy": "mean class accuracy", "auc": "AUC"}


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}%"


def figure_of(metric: str, value: float | None) -> str:
    if value is None or math.isnan(value):
        return "n/a"
    return f"{value:.3f}" if metric == "auc" else percent(value)


def listed(words: Iterable[str]) -> str:
    """'a, b and c'."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def against_noise(p_value: float) -> str:
    verdict = "more than noise" if p_value < 0.05 else "within the noise"
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    return f"{verdict} (McNemar's test, {shown})"
