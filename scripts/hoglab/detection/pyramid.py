"""One image at many scales, each computed only when it is asked for."""

import math
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from typing import Self

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Size
from hoglab.data.boxes import centres
from hoglab.data.crops import resample
from hoglab.data.images import to_grey, to_rgb
from hoglab.detection.window import Window
from hoglab.errors import InputError

MAX_LEVEL_PIXELS = 250_000_000


def check_scannable(size: Size, window: Window, min_size: float) -> None:
    if (window.object_size[1] / min_size) ** 2 * size[0] * size[1] > MAX_LEVEL_PIXELS:
        raise InputError(
            f"Finding objects of {min_size:g} px would enlarge a {size[0]}x{size[1]} image past "
            f"the limit of {MAX_LEVEL_PIXELS // 10**6} megapixels. Raise min_size."
        )


class Pyramid:
    """Levels for scanning and windows for training, resampled alike so that they agree.

    Both are interpolated linearly from the nearest halving of the image that is large enough.
    `image` is RGB only if the photo is and the window wants colour: a grey photo stays grey, so
    that a scorer can take a shorter path. Cut windows always have the window's form.
    """

    def __init__(self, image: Image, window: Window, min_size: float) -> None:
        self.image = np.ascontiguousarray(image if window.colour else to_grey(image))
        self.size = image.shape[1], image.shape[0]
        self.window = window
        self.min_size = min_size
        self._halvings = [self.image]

    def for_window(self, window: Window, min_size: float) -> Self:
        """The same image and halvings, for another window that is as grey or as colourful."""
        other = copy(self)
        other.window, other.min_size = window, min_size
        return other

    def scales(self, per_octave: int) -> Array:
        """Falling factors: from where the smallest object fits the window, to the largest."""
        check_scannable(self.size, self.window, self.min_size)
        first = self.window.object_size[1] / self.min_size
        last = max(np.divide(self.window.object_size, self.size)) / self.window.overhang
        count = math.floor(per_octave * math.log2(first / last)) + 1
        return first * 2.0 ** (-np.arange(max(count, 0)) / per_octave)

    def level_size(self, scale: float, multiple: int = 1) -> Size:
        """Width and height at a scale, rounded to whole cells of `multiple` pixels."""
        width, height = (max(1, round(side * scale / multiple)) * multiple for side in self.size)
        return width, height

    def level(self, size: Size) -> Image:
        """The image at this width and height. Do not write to it."""
        source = self._source(max(size[0] / self.size[0], size[1] / self.size[1]))
        if source.shape[1::-1] == size:
            return source
        return cv2.resize(source, size, interpolation=cv2.INTER_LINEAR)

    def cut(self, anchors: Boxes, border: int = cv2.BORDER_REPLICATE) -> Array:
        """A window round each box, which must have the object's shape (`Window.anchors`)."""
        size = self.window.cut_size
        windows = self.window.empty(len(anchors))
        steps = anchors[:, 2:4] / self.window.object_size
        for index, (centre, step) in enumerate(zip(centres(anchors), steps, strict=True)):
            source = self._source(1 / step.min())
            shrink = np.divide(source.shape[1::-1], self.size)
            # OpenCV counts from the centres of pixels, and boxes from their corners.
            origin = (centre - step * np.subtract(size, 1) / 2) * shrink - 0.5
            pixels = resample(source, origin, step * shrink, size, border)
            windows[index] = to_rgb(pixels) if self.window.colour else pixels
        return windows

    def _source(self, scale: float) -> Image:
        octave = max(0, math.floor(1e-6 - math.log2(scale)))
        while len(self._halvings) <= octave:
            size = self.level_size(0.5 ** len(self._halvings))
            half = cv2.resize(self._halvings[-1], size, interpolation=cv2.INTER_LINEAR)
            self._halvings.append(half)
        return self._halvings[octave]


def shared_levels(pyramids: Sequence[Pyramid], per_octave: int) -> dict[Size, list[int]]:
    """The size of each level, with the indices of the pyramids of one image that scan it.

    Each pyramid's scales move by at most half a step, onto those of the finest pyramid.
    """
    scales = {index: one.scales(per_octave) for index, one in enumerate(pyramids)}
    scales = {index: own for index, own in scales.items() if len(own)}
    finest = max((own[0] for own in scales.values()), default=1)
    levels = defaultdict(list)
    for index, own in scales.items():
        steps = round(per_octave * math.log2(finest / own[0])) + np.arange(len(own))
        for scale in finest * 2.0 ** (-steps / per_octave):
            levels[pyramids[index].level_size(scale)].append(index)
    return levels
