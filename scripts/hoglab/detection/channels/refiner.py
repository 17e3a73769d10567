"""The second half of a scan: networks score each proposal, name its class and regress its box."""

from dataclasses import dataclass
from typing import Final

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.component import Component, Count, Fraction, Positive, Share, constant, require
from hoglab.data.boxes import areas, around, centres, with_label
from hoglab.detection.channels.channel_image import ChannelImage, cells_of
from hoglab.detection.channels.network import Network
from hoglab.detection.nms import merge, soft_suppress
from hoglab.detection.window import Window
from hoglab.features.channels import CHANNELS, mirrored
from hoglab.neural.convnet import softmax

SCORE: Final = 0
OFFSETS: Final = slice(1, 5)
LOGITS: Final = slice(5, None)
"""A network's outputs: the log-odds of any object; the offsets of x, y and the logs of width and
height; and, if there are several classes, a logit for each."""


@dataclass(kw_only=True, eq=False)
class Refiner(Component):
    window: Window
    networks: list[Network]
    classes: Count = 1
    max_stretch: Positive = 1
    """A box is stretched to the window's aspect by up to this factor. With 1, none is."""
    softness: Positive = 1
    """How much coarser than the window the pixels may be, so as to match small training crops."""
    mirror: bool = True
    quick_first_pass: bool = False
    """Whether the first pass, which has most of the windows, uses only the first network."""
    second_pass_weights: tuple[Fraction, Fraction] = (0.5, 0.5)
    """The share of the second pass in the final box, and in the final score."""
    merge_overlaps: tuple[Share, Share] = (0.65, 0.45)
    """The IoUs over which boxes of a class are merged: after the first pass, and the second."""
    soft_suppression: tuple[Fraction, Fraction, Fraction] = (0.8, 0.8, 1.0)
    """`soft_suppress`'s start, end and strength."""

    offset_unit: Positive = constant(1 / 8)
    max_offset: Positive = constant(6.0)
    cascade_weight: float = constant(0.5)
    """The trees err differently from the networks, so their score counts in the first pass."""
    min_score: float = constant(-4.0)
    """A box that scores less is dropped."""
    hopeless_score: float = constant(-4.0)
    """A window that scores less is not shown to further networks."""

    @property
    def outputs(self) -> int:
        return OFFSETS.stop + (self.classes if self.classes > 1 else 0)

    def check(self) -> None:
        require(self.networks and self.max_stretch >= 1, "a network, and a stretch of 1 or more")
        for network in self.networks:
            network.check_fit((CHANNELS, *cells_of(self.window)[::-1]), self.outputs)

    def refine(self, image: ChannelImage, proposals: Boxes) -> Boxes:
        """(N, 6) boxes, scores and classes, from two passes: the second at the regressed boxes."""
        first = self._pass(image, proposals, turn=0)
        first[:, 4] += self.cascade_weight * proposals[:, 4]
        first = np.vstack(self._merged_by_class(first, self.merge_overlaps[0]))
        second = self._pass(image, first, turn=1)
        box_weight, score_weight = self.second_pass_weights
        weights = np.where(np.arange(first.shape[1]) < 4, box_weight, score_weight)
        both = (1 - weights) * first + weights * second
        if self.classes > 1:
            both[:, 4] = _discounted(both[:, 4], softmax(both[:, LOGITS]).max(axis=1))
        parts = self._merged_by_class(both, self.merge_overlaps[1])
        for part in parts:
            part[:, 4] = _discounted(part[:, 4], soft_suppress(part, *self.soft_suppression))
        found = np.vstack([with_label(part[:, :5], label) for label, part in enumerate(parts)])
        return found[found[:, 4] > self.min_score]

    def anchors(self, boxes: Boxes) -> Boxes:
        """The nearest boxes that the networks can be shown."""
        if self.max_stretch == 1:
            return self.window.anchors(boxes)
        limits = self.window.aspect / self.max_stretch, self.window.aspect * self.max_stretch
        aspects = np.clip(boxes[:, 2:3] / boxes[:, 3:4], *limits)
        return around(centres(boxes), _side(boxes) * aspects ** np.array([0.5, -0.5]))

    def describe(self, image: ChannelImage, anchors: Boxes, angles: Array | None = None) -> Array:
        return image.windows(anchors, self.window, angles=angles, softness=self.softness)

    def offsets(self, anchors: Boxes, boxes: Boxes) -> Array:
        """(N, 4): what a network should answer for each anchor to become its box."""
        shifts = (centres(boxes) - centres(anchors)) / self._shift_units(anchors)
        return np.hstack([shifts, np.log(boxes[:, 2:4] / anchors[:, 2:4])]) / self.offset_unit

    def regressed(self, anchors: Boxes, offsets: Array) -> Boxes:
        """The boxes that these offsets make of the anchors."""
        moves = self.offset_unit * offsets.clip(-self.max_offset, self.max_offset)
        middles = centres(anchors) + moves[:, :2] * self._shift_units(anchors)
        return around(middles, anchors[:, 2:4] * np.exp(moves[:, 2:]))

    def _shift_units(self, anchors: Boxes) -> Array:
        """The width and height in the image of a square in the window, of the object's area."""
        return anchors[:, 2:4] * self.window.aspect ** np.array([-0.5, 0.5])

    def _pass(self, image: ChannelImage, boxes: Boxes, turn: int) -> Array:
        """A row for each box: the regressed box, its score, and any logits."""
        anchors = self.anchors(boxes)
        windows = self.describe(image, anchors)
        mean = self._predict(0, windows, turn)
        networks = 1 if self.quick_first_pass and turn == 0 else len(self.networks)
        for index in range(1, networks):
            hopeful = mean[:, SCORE] > self.hopeless_score
            outputs = self._predict(index, windows[hopeful], turn)
            mean[hopeful] += (outputs - mean[hopeful]) / (index + 1)
        regressed = self.regressed(anchors, mean[:, OFFSETS])
        return np.column_stack([regressed, mean[:, SCORE], mean[:, LOGITS]])

    def _predict(self, index: int, windows: Array, turn: int) -> Array:
        """One network's outputs. The networks take turns to see the mirror image."""
        if not self.mirror or (index + turn) % 2 == 0:
            return self.networks[index].predict(windows)
        outputs = self.networks[index].predict(mirrored(windows))
        outputs[:, OFFSETS.start] *= -1
        return outputs

    def _merged_by_class(self, found: Array, overlap: float) -> list[Array]:
        found = found[found[:, 4] > self.min_score]
        labels = found[:, LOGITS].argmax(axis=1) if self.classes > 1 else np.zeros(len(found))
        parts = (found[labels == label] for label in range(self.classes))
        return [merge(part, overlap, 0, self.min_score) for part in parts]


def _discounted(log_odds: Array, factors: Array) -> Array:
    """The log-odds of each probability times its factor."""
    return np.log(factors + 1e-12) - np.log(1 - factors + np.exp(-log_odds.clip(max=700)))


def _side(boxes: Boxes) -> Array:
    return np.sqrt(areas(boxes))[:, None]
