"""Charts as SVG, each narrow enough for a phone. The browser draws their text, in any script."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.transforms import offset_copy

from hoglab.arrays import Array
from hoglab.figures import Chart
from hoglab.reporting.wording import shortened

Axes = Any

COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#333333", "#8c6d31", "#7b52ab", "#999999"),
]
"""Okabe and Ito's colours, which colour-blind readers can tell apart, and three more."""

SPLIT_COLOURS = {"train": "#999999", "validation": COLOURS[0], "test": COLOURS[1]}
PLOT_SIZE = (2.75, 2.2)
"""In inches, without the labels. With them, a page fits three charts abreast and a phone one."""
MAX_LABEL = 40
MAX_LABELLED_CLASSES = 40

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlesize": 9.5,
        "axes.titley": 1.0,  # Searching for a free place is slow.
        "grid.color": "#e8e8e8",
        "font.size": 9,
        "font.sans-serif": ["DejaVu Sans", "Arial"],
        "legend.borderpad": 0,
        "legend.columnspacing": 1,
        "legend.frameon": False,
        "legend.handlelength": 1.5,
        "legend.labelspacing": 0.3,
        "lines.markersize": 4,
        "savefig.pad_inches": 0.04,
        "svg.fonttype": "none",
        "svg.hashsalt": "hoglab",
        "text.parse_math": False,  # A $ in a class name is just text.
    }
)


def new_chart(
    x_label: str = "",
    y_label: str = "",
    title: str = "",
    size: tuple[float, float] = PLOT_SIZE,
    **options: Any,
) -> Axes:
    """Whatever is drawn on it with a `label` goes into a legend underneath."""
    axes = Figure(figsize=size).add_axes((0, 0, 1, 1), **options)
    lines = (shortened(line, MAX_LABEL) for line in title.splitlines())
    axes.set(xlabel=x_label, ylabel=y_label, title="\n".join(lines))
    return axes


def save_chart(axes: Axes, path: Path) -> float:
    """Gives its width in inches."""
    handles, labels = axes.get_legend_handles_labels()
    if labels:
        below = offset_copy(axes.transAxes, axes.figure, x=-0.2, y=-0.45)
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        labels = [shortened(label, MAX_LABEL) for label in labels]
        fits_one_row = sum(len(label) + 6 for label in labels) <= 46
        columns = len(labels) if fits_one_row else 2 if max(map(len, labels)) <= 18 else 1
        for key in axes.legend(handles, labels, ncols=columns, **place).get_lines():
            key.set(markersize=min(max(key.get_markersize(), 5), 10), alpha=1, rasterized=False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # Fonts here only measure the text.
        axes.figure.savefig(path, dpi=200, bbox_inches="tight", metadata={"Date": None})
    points = path.read_text("utf-8").partition(' width="')[2].partition("pt")[0]
    return float(points) / 72


def log_x(axes: Axes) -> None:
    """Make the x axis logarithmic, labelled in plain numbers."""
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.minorticks_off()


def mark_default(axes: Axes, x: float, y: float) -> None:
    """Where a model's default threshold lies on its curve."""
    style = {"markersize": 8, "markerfacecolor": "white", "markeredgewidth": 1.8, "zorder": 5}
    axes.plot(x, y, "ko", label="default threshold", clip_on=False, **style)


def line_width(model: object, chosen: str) -> float:
    return 2.4 if model == chosen else 1.2


def draw_chart(chart: Chart) -> Axes:
    axes = new_chart(chart.x_label, chart.y_label)
    styles: dict[str, dict[str, str]] = {
        "lines": {},
        "points": {"marker": "o", "linestyle": ""},
        "steps": {"drawstyle": "steps-mid"},
    }
    for label, (x, y) in chart.series.items():
        axes.plot(x, y, label=label, **styles[chart.style])
    return axes


def draw_confusion(counts: Array, classes: Sequence[str]) -> Axes:
    """`counts` has a row for each true class, and each cell is shaded by its share of the row."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    is_labelled = len(classes) <= MAX_LABELLED_CLASSES
    cell = max(0.28, 0.09 * len(str(counts.max())))
    side = max(1.9, cell * len(classes)) if is_labelled else 7
    axes = new_chart("Predicted class", "True class", size=(side, side))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    axes.grid(False)
    if is_labelled:
        names = [shortened(name, 20) for name in classes]
        axes.set_xticks(range(len(classes)), names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(len(classes)), names)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], color=colour, ha="center", va="center")
    return axes
