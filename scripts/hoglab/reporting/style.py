"""The look of every plot."""

from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

COLOURS = [
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#333333", "#8c6d31", "#7b52ab", "#999999"),
]
"""Okabe and Ito's colours, which colour-blind readers can tell apart, and three more."""

SPLIT_COLOURS = {"train": "#999999", "validation": COLOURS[0], "test": COLOURS[1]}
DOTS_PER_INCH = 110

matplotlib.rcParams.update(
    {
        "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "axes.titlesize": 10,
        "grid.color": "#e8e8e8",
        "font.size": 9,
        "legend.frameon": False,
        "lines.markersize": 4,
        "text.parse_math": False,  # A $ in a class name is just text.
    }
)


def panels(
    count: int = 1, size: tuple[float, float] = (6.4, 4.2), columns: int = 3, **axis_options: Any
) -> tuple[Figure, list[Any]]:
    """A figure of `count` axes, each `size` inches."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [
        figure.add_subplot(rows, columns, at + 1, **axis_options) for at in range(count)
    ]


def log_x(axes: Any) -> None:
    """Make the x axis logarithmic, labelled in plain numbers."""
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.xaxis.set_minor_formatter("")
