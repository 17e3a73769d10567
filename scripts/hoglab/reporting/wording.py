"""Numbers, lists and settings as a sentence has them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

METRIC_NAMES = {"error": "error", "mean_class_accuracy": "mean class accuracy", "auc": "AUC"}
MAIN_SETTINGS = ("kernel", "C", "K", "k", "trees", "recall", "pca")
CHOOSE_FAIRLY = "Choose by validation, so that the test stays fair."
_AREAS = ("auc", "ap", "coco_ap", "f1")
"""Figures that the field writes as fractions. The others are percentages."""


def percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}%"


def figure_of(metric: str, value: float | None) -> str:
    if value is None or math.isnan(value):
        return "n/a"
    return f"{value:.3f}" if metric in _AREAS else percent(value)


def on_an_axis(metric: str) -> tuple[int, str]:
    """What a chart multiplies this metric by, and the unit that follows its name."""
    return (1, "") if metric in _AREAS else (100, " (%)")


def rival_verdict(lead: float) -> str:
    """`lead` is how much better than the chosen model its rival is."""
    return "does better" if lead > 0 else "comes next" if lead < 0 else "does as well"


def listed(words: Iterable[str]) -> str:
    """'a, b and c'."""
    *most, last = words
    return f"{', '.join(most)} and {last}" if most else last


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves `AUC` and `mAP50` alone."""
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def shortened(text: str, length: int) -> str:
    """Without its middle, since names that are alike tend to differ at an end."""
    half = (length - 2) // 2
    return text if len(text) <= length else f"{text[:half]}..{text[-half:]}"


def settings_text(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key} = {value:g}" if isinstance(value, float) else f"{key} = {value}"
        for key, value in settings.items()
    )


def main_settings(classifier: Mapping[str, Any]) -> dict[str, Any]:
    return {key: classifier[key] for key in MAIN_SETTINGS if classifier.get(key)}


def against_noise(p_value: float) -> str:
    verdict = "more than noise" if p_value < 0.05 else "within the noise"
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    return f"{verdict} (McNemar's test, {shown})"
