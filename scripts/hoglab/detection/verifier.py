"""The second stage: a closer look at each proposal, which scores it and corrects its box."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.component import Component
from hoglab.detection.boxes import around, centres
from hoglab.detection.cascade import merge
from hoglab.detection.channel_image import ChannelImage
from hoglab.detection.network import Network
from hoglab.detection.window import Window
from hoglab.features.channels import mirrored

OUTPUTS = 5
"""The log-odds of an object, then its offset: x, y, and the logs of its width and height."""
OFFSET_UNIT = 1 / 8
LARGEST_OFFSET = 6
LEAST_SCORE = -4.0
"""A proposal that scores less at the first look gets no second."""
SAME_OBJECT = 0.65
"""The IoU over which corrected boxes share one second look."""


@dataclass(kw_only=True, eq=False)
class Verifier(Component):
    window: Window
    network: Network
    softness: float = 1
    """How much coarser than the window the pixels may be, so as to match small training crops."""
    mirror: bool = True

    def describe(self, image: ChannelImage, anchors: Boxes, angles: Array | None = None) -> Array:
        return image.windows(anchors, self.window, angles=angles, softness=self.softness)

    def verify(self, image: ChannelImage, proposals: Boxes) -> Boxes:
        """(N, 5) boxes and scores. The second look is at the corrected box, in a mirror."""
        first = self.shortlist(proposals, self.network.predict(self.describe(image, proposals)))
        anchors = self.window.anchors(first)
        windows = self.describe(image, anchors)
        outputs = self.network.predict(mirrored(windows) if self.mirror else windows)
        if self.mirror:
            outputs[:, 1] *= -1
        return (first + corrected(anchors, outputs)) / 2

    def shortlist(self, proposals: Boxes, outputs: Array) -> Boxes:
        found = corrected(proposals, outputs)
        return merge(found[found[:, 4] > LEAST_SCORE], SAME_OBJECT, 0, LEAST_SCORE)


def offsets(anchors: Boxes, boxes: Boxes) -> Array:
    """(N, 4): what the network should answer for each anchor to become its box."""
    shifts = (centres(boxes) - centres(anchors)) / _side(anchors)
    return np.hstack([shifts, np.log(boxes[:, 2:4] / anchors[:, 2:4])]) / OFFSET_UNIT


def corrected(anchors: Boxes, outputs: Array) -> Boxes:
    """(N, 5) boxes and scores, from the network's outputs for these anchors."""
    moves = OFFSET_UNIT * outputs[:, 1:].clip(-LARGEST_OFFSET, LARGEST_OFFSET)
    middles = centres(anchors) + moves[:, :2] * _side(anchors)
    return np.hstack([around(middles, anchors[:, 2:4] * np.exp(moves[:, 2:])), outputs[:, :1]])


def _side(boxes: Boxes) -> Array:
    return np.sqrt(boxes[:, 2:3] * boxes[:, 3:4])
