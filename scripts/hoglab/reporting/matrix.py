"""A confusion matrix as a figure, for both kinds of study."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.reporting.style import panels

MAX_LABELLED_CLASSES = 40


def draw_confusion(counts: Array, classes: Sequence[str]) -> Any:
    """`counts` has a row for each true class, and each cell is shaded by its share of the row."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = min(3 + 0.28 * len(classes), 11)
    figure, (axes,) = panels(size=(side, side - 0.2))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.grid(False)
    axes.set(xlabel="Predicted class", ylabel="True class")
    if len(classes) <= MAX_LABELLED_CLASSES:
        names = [name[:24] for name in classes]
        axes.set_xticks(range(len(classes)), names, rotation=45, ha="right")
        axes.set_yticks(range(len(classes)), names)
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, counts[row, column], color=colour, ha="center", va="center")
    return figure
