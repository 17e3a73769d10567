"""Figures that a component offers of itself, as plain data for the report to draw."""

from dataclasses import dataclass, field
from typing import Literal

from hoglab.arrays import Array


@dataclass
class Sheet:
    """Small images side by side."""

    name: str
    caption: str
    tiles: list[Array]
    labels: list[str] = field(default_factory=list)
    signed: bool = False
    """Whether to draw on a colour scale centred at zero."""


@dataclass
class Chart:
    """Named series of (x, y) values."""

    name: str
    caption: str
    x_label: str
    y_label: str
    series: dict[str, tuple[Array, Array]]
    style: Literal["lines", "points", "steps"] = "lines"


Figure = Sheet | Chart
