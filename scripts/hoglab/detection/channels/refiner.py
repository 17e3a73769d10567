"""The second half of a scan: networks score each proposal and regress its box, in two passes."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Positive, Share, constant, require
from hoglab.data.boxes import around, centres
from hoglab.detection.channels.channel_image import ChannelImage, cells_of
from hoglab.detection.channels.network import Network
from hoglab.detection.nms import merge
from hoglab.detection.window import Window
from hoglab.features.channels import CHANNELS, mirrored

OUTPUTS: Final = 5
"""The log-odds of an object, then its offsets: x, y, and the logs of its width and height."""


@dataclass(kw_only=True, eq=False)
class Refiner(Component):
    window: Window
    networks: list[Network]
    softness: Positive = 1
    """How much coarser than the window the pixels may be, so as to match small training crops."""
    mirror: bool = True

    offset_unit: Positive = constant(1 / 8)
    max_offset: Positive = constant(6.0)
    cascade_weight: float = constant(0.5)
    """The trees err differently from the networks, so their score counts in the first pass."""
    min_score: float = constant(-4.0)
    """A box that scores less is dropped."""
    hopeless_score: float = constant(-4.0)
    """A window that scores less is not shown to further networks."""
    merge_overlaps: tuple[Share, Share] = constant((0.65, 0.45))
    """The IoUs over which boxes are merged: after the first pass, and after the second."""

    def check(self) -> None:
        require(self.networks, "a network")
        for network in self.networks:
            network.check_fit((CHANNELS, *cells_of(self.window)[::-1]), OUTPUTS)

    def describe(self, image: ChannelImage, anchors: Boxes, angles: Array | None = None) -> Array:
        return image.windows(anchors, self.window, angles=angles, softness=self.softness)

    def refine(self, image: ChannelImage, proposals: Boxes) -> Boxes:
        """(N, 5) boxes and scores: the mean of two passes, the second at the regressed boxes."""
        first = self.regressed(proposals, self._predict(self.describe(image, proposals), turn=0))
        first[:, 4] += self.cascade_weight * proposals[:, 4]
        first = self._merge(first, self.merge_overlaps[0])
        anchors = self.window.anchors(first)
        second = self.regressed(anchors, self._predict(self.describe(image, anchors), turn=1))
        return self._merge((first + second) / 2, self.merge_overlaps[1])

    def offsets(self, anchors: Boxes, boxes: Boxes) -> Array:
        """(N, 4): what a network should answer for each anchor to become its box."""
        shifts = (centres(boxes) - centres(anchors)) / _side(anchors)
        return np.hstack([shifts, np.log(boxes[:, 2:4] / anchors[:, 2:4])]) / self.offset_unit

    def regressed(self, anchors: Boxes, outputs: Array) -> Boxes:
        """(N, 5) boxes and scores, from a network's outputs for these anchors."""
        moves = self.offset_unit * outputs[:, 1:].clip(-self.max_offset, self.max_offset)
        middles = centres(anchors) + moves[:, :2] * _side(anchors)
        return np.hstack([around(middles, anchors[:, 2:4] * np.exp(moves[:, 2:])), outputs[:, :1]])

    def _merge(self, found: Boxes, overlap: float) -> Boxes:
        return merge(found[found[:, 4] > self.min_score], overlap, 0, self.min_score)

    def _predict(self, windows: Array, turn: int) -> Array:
        """The networks' mean outputs. They take turns to see the mirror image."""
        mean = self._predict_one(0, windows, turn)
        for index in range(1, len(self.networks)):
            hopeful = mean[:, 0] > self.hopeless_score
            outputs = self._predict_one(index, windows[hopeful], turn)
            mean[hopeful] += (outputs - mean[hopeful]) / (index + 1)
        return mean

    def _predict_one(self, index: int, windows: Array, turn: int) -> Array:
        if not self.mirror or (index + turn) % 2 == 0:
            return self.networks[index].predict(windows)
        outputs = self.networks[index].predict(mirrored(windows))
        outputs[:, 1] *= -1
        return outputs


def _side(boxes: Boxes) -> Array:
    return np.sqrt(boxes[:, 2:3] * boxes[:, 3:4])
