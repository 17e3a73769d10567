"""The window that a scorer looks through, and windows cut for training."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import Ge

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Positive, Size, constant
from hoglab.data.boxes import anchors, around


@dataclass(kw_only=True, eq=False)
class Window(Component):
    """What a scorer sees, in pixels of a pyramid level. The object is at its centre."""

    size: Size
    object_size: tuple[Positive, Positive]
    margin: Annotated[int, Ge(0)] = 0
    """Extra pixels on each side of a cut window, for the features' border."""
    colour: bool = True
    """Whether pixels come as RGB or as grey, whichever the image was."""

    overhang: Positive = constant(1.1)
    """How much larger than the image an object may be, so that one which fills it is found."""

    @property
    def aspect(self) -> float:
        return self.object_size[0] / self.object_size[1]

    @property
    def cut_size(self) -> Size:
        return self.size[0] + 2 * self.margin, self.size[1] + 2 * self.margin

    def empty(self, count: int) -> Array:
        """Room for this many cut windows."""
        width, height = self.cut_size
        return np.empty((count, height, width, *([3] if self.colour else [])), np.uint8)

    def anchors(self, boxes: Boxes) -> Boxes:
        """The boxes of the object's shape that best stand for these."""
        return anchors(boxes, self.aspect)

    def boxes_at(self, corners: Array, scale: Array) -> Boxes:
        """The objects, in the image, of windows with these top left (x, y) on a level.

        `scale` is the level's width and height over the image's.
        """
        return around((corners + np.divide(self.size, 2)) / scale, self.object_size / scale)


@dataclass
class Windows:
    """uint8 pixels to train on: (N, height, width, 3), or (N, height, width) if grey."""

    positives: Array
    """Mirrored ones are included if the scorer asks for them."""
    negatives: list[Array]
    """The random ones, the other classes' objects, then those mined after each round.

    The arrays may be mapped from disk, so go through them in pieces.
    """
