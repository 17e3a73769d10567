"""The second stage: a closer look at each proposal, which scores it and corrects its box."""

from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.component import Component
from hoglab.data.boxes import around, centres
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.channels.network import Network
from hoglab.detection.nms import merge
from hoglab.detection.window import Window
from hoglab.features.channels import mirrored

OUTPUTS = 5
"""The log-odds of an object, then its offset: x, y, and the logs of its width and height."""
OFFSET_UNIT = 1 / 8
LARGEST_OFFSET = 6
CASCADE_WEIGHT = 0.5
"""The trees err differently from the network, so their score counts towards the first look."""
LEAST_SCORE = -4.0
"""A box that scores less is dropped."""
HOPELESS = -4.0
"""A window that scores less is not shown to further networks."""
SAME_PLACE, SAME_OBJECT = 0.65, 0.45
"""The IoUs over which boxes are merged: after the first look, and after the second."""


@dataclass(kw_only=True, eq=False)
class Refiner(Component):
    window: Window
    networks: list[Network]
    softness: float = 1
    """How much coarser than the window the pixels may be, so as to match small training crops."""
    mirror: bool = True

    def describe(self, image: ChannelImage, anchors: Boxes, angles: Array | None = None) -> Array:
        return image.windows(anchors, self.window, angles=angles, softness=self.softness)

    def verify(self, image: ChannelImage, proposals: Boxes) -> Boxes:
        """(N, 5) boxes and scores: the mean of two looks, the second after correction."""
        first = corrected(proposals, self._opinion(self.describe(image, proposals), look=0))
        first[:, 4] += CASCADE_WEIGHT * proposals[:, 4]
        first = merge(first[first[:, 4] > LEAST_SCORE], SAME_PLACE, 0, LEAST_SCORE)
        anchors = self.window.anchors(first)
        second = corrected(anchors, self._opinion(self.describe(image, anchors), look=1))
        both = (first + second) / 2
        return merge(both[both[:, 4] > LEAST_SCORE], SAME_OBJECT, 0, LEAST_SCORE)

    def _opinion(self, windows: Array, look: int) -> Array:
        """The networks' mean outputs. They take turns to see the mirror image."""
        mean = self._ask(0, windows, look)
        for index in range(1, len(self.networks)):
            hopeful = mean[:, 0] > HOPELESS
            outputs = self._ask(index, windows[hopeful], look)
            mean[hopeful] += (outputs - mean[hopeful]) / (index + 1)
        return mean

    def _ask(self, index: int, windows: Array, look: int) -> Array:
        if not self.mirror or (index + look) % 2 == 0:
            return self.networks[index].predict(windows)
        outputs = self.networks[index].predict(mirrored(windows))
        outputs[:, 1] *= -1
        return outputs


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
