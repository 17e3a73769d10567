"""The first half of a scan: cascades slide over a pyramid of channels, and propose boxes."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from annotated_types import MinLen

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Count, Positive, Share, constant
from hoglab.data.boxes import areas
from hoglab.detection.channels.cascade import Cascade, smooth
from hoglab.detection.channels.channel_image import ChannelImage, cells_of
from hoglab.detection.nms import merge
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window
from hoglab.features.channels import CELL


@dataclass(kw_only=True, eq=False)
class Proposer(Component):
    cascades: Annotated[list[Cascade], MinLen(1)]
    """One for each shape of box, narrowest first. They share the pyramid."""
    min_size: Positive | None = None
    """The default minimum height, in the first shape. Format 1 kept it in the detector."""
    merge_overlap: Share = 0.55
    """Windows of over this IoU make one proposal."""
    overhang: Count = 1
    """How many cells an object may reach past the image's edge."""

    sure_score: float = constant(2.0)
    """Proposals of this score are not rationed, so that a crowd loses nobody."""
    ration_area: Positive = constant(75.0)
    """The area that a ration is for, in smallest objects: 640x480 for people of 100 px."""

    @property
    def window(self) -> Window:
        return self.cascades[0].window

    def heights(self, boxes: Boxes) -> Array:
        """What is compared with the minimum size: each box's height in the first shape."""
        if len(self.cascades) == 1:
            return self.window.anchors(boxes)[:, 3]
        return np.sqrt(areas(boxes) / self.window.aspect)

    def propose(self, image: ChannelImage, min_size: float, per_octave: int, ration: int) -> Boxes:
        """(N, 5) boxes and scores, best first: the sure ones, and a ration of the others."""
        return self.merged(self.scan(image, min_size, per_octave), image, min_size, ration)

    def merged(self, windows: Boxes, image: ChannelImage, min_size: float, ration: int) -> Boxes:
        """The proposals that these windows of a scan make."""
        area = math.prod(image.size) / (self.window.aspect * min_size**2)
        most = math.ceil(ration * max(len(self.cascades), area / self.ration_area))
        return merge(windows, self.merge_overlap, most, self.sure_score)

    def scan(self, image: ChannelImage, min_size: float, per_octave: int) -> Boxes:
        """(N, 5) boxes and scores of the windows that a cascade does not reject."""
        middle = image.size[0] / 2, image.size[1] / 2
        found = [np.empty((0, 5))]
        for scale in Pyramid(image.pixels, self.window, min_size).scales(per_octave).tolist():
            cells = self._level_cells(image, scale)
            planes = smooth(image.planes(middle, 1 / scale, cells))
            found += [cascade.scan(planes, middle, scale) for cascade in self.cascades]
        return np.concatenate(found)

    def _level_cells(self, image: ChannelImage, scale: float) -> tuple[int, int]:
        """The columns and rows of a level on which every window can reach past every edge."""

        def needed(window: Window, axis: int) -> int:
            spare = max(0, round((image.size[axis] * scale - window.object_size[axis]) / CELL))
            return cells_of(window)[axis] + spare + 2 * self.overhang

        columns, rows = (max(needed(one.window, axis) for one in self.cascades) for axis in (0, 1))
        return columns, rows
