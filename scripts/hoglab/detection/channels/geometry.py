"""The windows of the cascades and of the networks, which all classes share."""

import math
from dataclasses import dataclass, replace
from statistics import geometric_mean
from typing import Self

import numpy as np

from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.window import Window
from hoglab.features.channels import CELL

MAX_CASCADES = 4
ASPECT_STEP = 0.6
"""About how far apart the logs of their aspects are."""
CASCADE_AREAS, REFINER_AREAS = (28**2, 1100), (48**2, 4100)
"""The minimum and maximum pixels that the object covers in a window."""
LARGE_CASCADE_AREAS, LARGE_REFINER_AREAS = (36**2, 1400), (64**2, 4100)
CONTEXT = 0.19
"""The surroundings on each side of the object, as a share of the root of its area."""
SQUARE_SIDE, LARGE_SQUARE_SIDE = 64, 80
"""The networks' window for varied objects, whose boxes are stretched to a square."""
SQUARE_FILLS = 0.56, 0.75
"""How much of that side a box takes. Small objects lack detail, and gain more from context."""


@dataclass
class Geometry:
    shapes: list[ObjectShape]
    """One for each cascade, narrowest first, with one minimum area. Heights are the first one's."""
    cascade_windows: list[Window]
    refiner_window: Window
    is_varied: bool
    """Whether there are several classes, or one of several shapes."""

    @classmethod
    def of(cls, training: TrainingSet, large: bool) -> Self:
        is_varied = len(training.shapes) > 1
        shapes = _pooled_shapes(training.shapes) if is_varied else training.shapes
        areas = LARGE_CASCADE_AREAS if large else CASCADE_AREAS
        cascade_windows = [_window(shape, areas, CELL, min_side=2 * CELL) for shape in shapes]
        if is_varied:
            side = LARGE_SQUARE_SIDE if large else SQUARE_SIDE
            smallest = math.sqrt(shapes[0].aspect) * shapes[0].min_size
            fill = np.clip(smallest / side, *SQUARE_FILLS) if shapes[0].has_context else 1
            box = float(side * fill)
            window = Window(size=(side, side), object_size=(box, box), colour=shapes[0].colour)
        else:
            areas = LARGE_REFINER_AREAS if large else REFINER_AREAS
            window = _window(shapes[0], areas, 2 * CELL, min_side=12 * CELL)
        return cls(shapes, cascade_windows, window, is_varied)

    @property
    def finest_size(self) -> float:
        """The height beyond which an object shows no more detail in the networks' window."""
        return math.sqrt(math.prod(self.refiner_window.object_size) / self.shapes[0].aspect)

    @property
    def softness(self) -> float:
        """How much coarser than the networks' window a typical object's pixels are."""
        return max(1.0, self.finest_size * math.sqrt(2) / self.shapes[0].typical_size)


def _pooled_shapes(shapes: list[ObjectShape]) -> list[ObjectShape]:
    """A few shapes that stand for those of all classes, so that more classes add no cascade."""
    logs = np.log([shape.aspect for shape in shapes])
    count = min(MAX_CASCADES, 1 + round(np.ptp(logs) / ASPECT_STEP))
    nearest = np.abs(logs[:, None] - np.linspace(logs.min(), logs.max(), count)).argmin(axis=1)
    min_area = min(shape.aspect * shape.min_size**2 for shape in shapes)
    typical_area = geometric_mean(shape.aspect * shape.typical_size**2 for shape in shapes)
    pooled = []
    for index in np.unique(nearest):
        aspect = math.exp(logs[nearest == index].mean())
        smallest, typical = math.sqrt(min_area / aspect), math.sqrt(typical_area / aspect)
        pooled.append(replace(shapes[0], aspect=aspect, min_size=smallest, typical_size=typical))
    return pooled


def _window(shape: ObjectShape, areas: tuple[int, int], multiple: int, min_side: int) -> Window:
    size = np.array(shape.object_size(*areas))
    padded = size + 2 * CONTEXT * np.sqrt(size.prod()) * shape.has_context
    width, height = np.maximum(np.round(padded / multiple) * multiple, min_side).astype(int)
    return Window(
        size=(int(width), int(height)), object_size=tuple(size.tolist()), colour=shape.colour
    )
