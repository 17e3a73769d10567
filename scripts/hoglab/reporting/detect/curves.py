"""What other thresholds would give a detector: its curves, and a table to choose from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hoglab.arrays import Boxes
from hoglab.evaluation.detection_metrics import Curve
from hoglab.evaluation.matching import rank
from hoglab.reporting.charts import Axes, line_width, log_x, mark_default, new_chart
from hoglab.reporting.detect.study import Study
from hoglab.reporting.opening import subject_of
from hoglab.reporting.section import Section
from hoglab.reporting.wording import CHOOSE_FAIRLY, percent

MAX_CLASS_CHARTS = 12
KEPT_SHARES = (0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99)
"""The table tries the thresholds that keep these shares of all the hits that the model can make."""


def show_thresholds(section: Section, study: Study) -> None:
    choice, splits = study.choice, list(study.sets)[:2]
    postprocessor = choice.postprocessors[choice.best]

    def curve_of(split: str, detections: Sequence[Boxes]) -> Curve:
        return Curve.of(rank(detections, study.sets[split].photos, study.protocol))

    curves = {split: curve_of(split, study.detections[split]) for split in splits}
    first = curves[splits[0]]
    points = np.searchsorted(first.hits, np.multiply(KEPT_SHARES, first.hits[-1]))
    bars = np.unique(np.floor(10 * first.thresholds[points[points > 0]]) / 10)[::-1].tolist()
    lowest, *others = sorted(set(postprocessor.thresholds))
    default = {"Threshold": "by class\ndefault" if others else f"{lowest:.2f}\ndefault"}
    rows = [{"Threshold": f"{bar:.1f}"} for bar in bars]
    for split, curve in curves.items():
        reported = curve_of(
            split, list(map(postprocessor.above_threshold, study.detections[split]))
        )
        default |= _cells(reported, -1, study.title(split))
        for row, bar in zip(rows, bars, strict=True):
            row |= _cells(curve, curve.point_at(bar), study.title(split))
    if choice.validation:
        aim = (
            f"{choice.false_alarms:g} false alarms per image"
            if choice.false_alarms
            else "the best F1"
        )
        section.text(
            f"The default threshold was set for {aim} on {study.title(choice.validation)}."
        )
    caption = (
        f"{subject_of(choice.best)} at other thresholds. `hoglab detect --threshold T` sets one"
        f"{' for every class' * study.has_several_classes}."
    )
    if choice.validation and study.tests:
        caption += f" {CHOOSE_FAIRLY}"
    place = 0 if others else sum(bar > lowest for bar in bars)
    rows.insert(place, default)
    section.table(rows, caption, study.tables["curves"], marked=place)


def show_curves(section: Section, study: Study, split: str) -> None:
    best, classes = study.choice.best, study.table("classes", split)
    own = classes[(classes["model"] == best) & (classes["objects"] > 0)]
    shown = own.nlargest(MAX_CLASS_CHARTS, "objects").sort_index()
    curves = study.table("curves", split)
    charts = []
    for _, row in shown.iterrows():
        title = row["class"] if study.has_several_classes else ""
        charts.append(_precision_chart(curves[curves["class"] == row["class"]], best, title))
        if not np.isnan(row["precision"]):
            mark_default(charts[-1], row["recall"], row["precision"])
    subject = "precision against recall"
    if not study.has_several_classes:
        charts += _false_alarm_charts(curves, best, own.iloc[0], len(study.sets[split].photos))
        subject += ", and misses and recall against false alarms"
    elif len(shown) < len(own):
        subject += f" for the {len(shown)} commonest classes"
    whose = f" of {best}, the bold line" if len(study.models) > 1 else ""
    caption = (
        f"{study.title(split)}: {subject}. A ring marks the default threshold{whose}. It may lie "
        "under its curve, since dips in precision are filled in, as they are for AP."
    )
    section.charts(f"curves-{split}", charts, caption, study.tables["curves"])


def _cells(curve: Curve, point: int, title: str) -> dict[str, str]:
    claims = curve.hits[point] + curve.false_alarms[point]
    return {
        f"Precision on {title}": percent(curve.precision[point]) if claims else "n/a",
        f"Recall on {title}": percent(curve.recall[point]),
        f"False alarms per image on {title}": f"{curve.false_alarm_rate[point]:.2f}",
    }


def _precision_chart(curves: pd.DataFrame, best: str, title: str) -> Axes:
    axes = new_chart("Recall", "Precision", title, xlim=(0, 1), ylim=(0, 1.02))
    for model, curve in curves.groupby("model", sort=False):
        envelope, width = curve["precision"][::-1].cummax()[::-1], line_width(model, best)
        axes.plot(curve["recall"], envelope, label=model, linewidth=width, drawstyle="steps")
    return axes


def _false_alarm_charts(
    curves: pd.DataFrame, best: str, default: pd.Series, photos: int
) -> list[Axes]:
    """`default` has the chosen model's `recall` and `false_alarms` at its threshold."""
    misses = new_chart("False alarms per image", "Miss rate at a threshold", ylim=(0, 1))
    counts = new_chart("False alarms in all", "Recall", ylim=(0, 1.02))
    for model, curve in curves.groupby("model", sort=False):
        style = {"linewidth": line_width(model, best), "drawstyle": "steps-post", "label": model}
        misses.plot(curve["false_alarms_per_image"], 1 - curve["recall"], **style)
        counts.plot(curve["false_alarms"], curve["recall"], **style)
    false_alarms, lowest_rate = default["false_alarms"], min(0.005, 0.5 / photos)
    # A logarithmic axis has no 0, so that lies on its edge.
    mark_default(misses, max(false_alarms / photos, lowest_rate), 1 - default["recall"])
    mark_default(counts, false_alarms, default["recall"])
    log_x(misses)
    misses.set_xlim(lowest_rate, max(5, 2 * false_alarms / photos))
    counts.set_xlim(0, max(min(300, 5 * photos), 2 * false_alarms))
    return [misses, counts]
