"""The tables and figures of one set of photos: classes, confusion, curves and temporal filters."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hoglab.data.tables import from_text
from hoglab.reporting.matrix import draw_confusion
from hoglab.reporting.section import Section
from hoglab.reporting.style import log_x, panels
from hoglab.reporting.wording import percent

MAX_CLASS_PANELS = 12
TEXT_COLUMNS = "split", "model", "metric", "class", "true class", "remedy"


def read_table(path: str, split: str | None = None) -> pd.DataFrame:
    """A table as `write_table` got it, in which a class may be called `NA` or `007`."""
    table = pd.read_csv(path, converters=dict.fromkeys(TEXT_COLUMNS, from_text))
    return table if split is None else table[table["split"] == split]


def show_classes(section: Section, tables: Any, split: str, best: str) -> None:
    rows = read_table(tables.classes, split)
    own = rows[rows["model"] == best]
    others = rows[rows["model"] != best].groupby("model", sort=False)["ap"]
    columns = {
        "Class": list(own["class"]),
        "Objects": _cells(own["objects"], "{:,}".format),
        "AP": _cells(own["ap"]),
        "AP50-95": _cells(own["coco_ap"]),
        "Threshold": _cells(own["threshold"], "{:.2f}".format),
        "Precision": _cells(own["precision"], percent),
        "Recall": _cells(own["recall"], percent),
        "F1": _cells(own["f1"]),
        **{f"AP of {model}": _cells(values) for model, values in others},
    }
    caption = (
        f"{split}: {best}, class by class. Precision, recall and F1, their harmonic mean, are at "
        "the default threshold."
    )
    section.table(pd.DataFrame(columns).to_dict("records"), caption, tables.classes)
    present = own.dropna(subset="ap").sort_values("ap")
    if len(present) > 1:
        worst, top = present.iloc[0], present.iloc[-1]
        section.finding(
            f"On {split}, AP runs from {worst['ap']:.3f} for {worst['class']} to {top['ap']:.3f} "
            f"for {top['class']}."
        )


def show_confusion(section: Section, path: str, split: str, best: str) -> None:
    rows = read_table(path, split)
    names, counts = list(rows["true class"]), rows.iloc[:, 2:].to_numpy(int)
    caption = (
        f"{split}: {best} at its default thresholds. The last column counts missed objects, and "
        "the last row false alarms on background. Counts are shaded by their share of the row."
    )
    section.figure(f"confusion-{split}", draw_confusion(counts, names), caption, path)


def show_class_curves(section: Section, tables: Any, split: str, best: str) -> None:
    classes, curves = read_table(tables.classes, split), read_table(tables.curves, split)
    own = classes[(classes["model"] == best) & (classes["objects"] > 0)]
    shown = own.nlargest(MAX_CLASS_PANELS, "objects").sort_index()
    figure, all_axes = panels(len(shown), size=(3.2, 2.9))
    for axes, (_, row) in zip(all_axes, shown.iterrows(), strict=True):
        _plot_precision(axes, curves[curves["class"] == row["class"]], best)
        axes.plot(row["recall"], row["precision"], "ko", markersize=6, clip_on=False)
        axes.set_title(row["class"][:40])
    figure.legend(*all_axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    which = "each class" if len(shown) == len(own) else f"the {len(shown)} commonest classes"
    caption = (
        f"{split}: precision against recall for {which}. The chosen model is drawn bold, with a "
        "dot at its default threshold."
    )
    section.figure(f"curves-{split}", figure, caption, tables.curves)


def show_curves(section: Section, path: str, split: str, best: str) -> None:
    """For a study of one class."""
    curves = read_table(path, split)
    height = 3.7 + 0.06 * curves["model"].nunique()
    figure, (misses, precision, counts) = panels(3, size=(3.4, height))
    for model, curve in curves.groupby("model", sort=False):
        style = {"linewidth": _line_width(model, best), "drawstyle": "steps-post"}
        misses.plot(curve["false_alarms_per_image"], 1 - curve["recall"], **style)
        counts.plot(curve["false_alarms"], curve["recall"], **style)
    _plot_precision(precision, curves, best)
    log_x(misses)
    misses.set(xlabel="False alarms an image", ylabel="Miss rate", xlim=(0.005, 5), ylim=(0, 1))
    counts.set(xlabel="False alarms in all", ylabel="Recall", xlim=(0, 300), ylim=(0, 1.02))
    figure.legend(loc="outside lower center", ncols=4)
    caption = (
        f"{split}: the miss rate against false alarms an image, precision against recall, and "
        "recall against the count of false alarms. The chosen model is drawn bold."
    )
    section.figure(f"curves-{split}", figure, caption, path)


def show_filters(section: Section, path: str) -> None:
    for split, rows in read_table(path).groupby("split"):
        table = rows.drop(columns="split").rename(columns={"remedy": "filter"})
        section.table(
            table.rename(columns=lambda name: name.replace("_", " ").capitalize()).to_dict(
                "records"
            ),
            f"{split}: the temporal filters for sequences, at their default settings.",
            path,
        )
        before, after = (table.set_index("filter").loc[name] for name in ("none", "both"))
        section.finding(
            f"On {split}, confirmation over frames and a band for the feet give "
            f"{after['false_alarms']} false alarms and {after['hits']} hits, against "
            f"{before['false_alarms']} and {before['hits']} without them."
        )


def _plot_precision(axes: Any, curves: pd.DataFrame, best: str) -> None:
    for model, curve in curves.groupby("model", sort=False):
        envelope, width = curve["precision"][::-1].cummax()[::-1], _line_width(model, best)
        axes.plot(curve["recall"], envelope, label=model, linewidth=width, drawstyle="steps")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))


def _line_width(model: object, best: str) -> float:
    return 2.2 if model == best else 1.2


def _cells(values: pd.Series, form: Callable[[float], str] = "{:.3f}".format) -> list[str]:
    return ["n/a" if np.isnan(value) else form(value) for value in values]
