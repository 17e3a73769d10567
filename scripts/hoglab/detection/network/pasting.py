"""Crops as training objects: pasted on the photos, among decoys."""

import cv2
import numpy as np
from numpy.random import Generator

from hoglab.arrays import Array, Image
from hoglab.data.boxes import overlaps
from hoglab.data.crops import paste
from hoglab.data.images import resize, to_rgb
from hoglab.data.photos import Photo
from hoglab.detection.channels.orientation import Orientation
from hoglab.detection.network.examples import Examples, pixels_of
from hoglab.detection.network.scales import CROP_SIZES

PIXELS_A_PASTE = 60**2
DECOY_SHARE = 0.35
"""The share of pastes that are only background, so that neither seam nor blur gives a crop away."""
UPENDED_SHARE = 0.65
"""The share of decoys that are crops upside down, if the object clearly has an upright."""
MAX_TILT = 15
"""Degrees."""
FEATHERS = (0.05, 0.25)
"""A crop fades in over between these shares of its side."""


class Paster:
    def __init__(self, examples: Examples) -> None:
        self.examples, self.min_height = examples, examples.scales.min_height
        self.empty = [one for one in examples.photos if not len(one.boxes) + len(one.ignored)]

    def paste_into(self, pixels: Image, pane: Photo, random: Generator) -> Photo:
        """Changes the pixels, and gives the pane with its new boxes. Some reach past its edge."""
        size = np.array(pixels.shape[1::-1])
        taken, added = np.vstack([pane.boxes, pane.ignored]), []
        for _ in range(size.prod() // PIXELS_A_PASTE + 1):
            crop = self._crop(random)
            height = self.min_height * np.exp(random.uniform(*np.log(CROP_SIZES)))
            shape = np.ceil(np.array(crop.shape[1::-1]) * height / len(crop)).astype(int)
            box = np.r_[random.integers(size) - shape // 2, shape]
            if overlaps(box[None], taken).any():
                continue
            if self.empty and random.random() < DECOY_SHARE:
                crop = self._decoy(crop, random)
            else:
                added.append(box)
            _paste(crop, pixels, box, random)
            taken = np.vstack([taken, box])
        return pane.joined(Photo(pane.path, pane.size, np.reshape(added, (-1, 4))))

    def _crop(self, random: Generator) -> Image:
        crop = self.examples.crops[random.integers(len(self.examples.crops))]
        return np.rot90(pixels_of(crop), self.examples.quarter_turns(random))

    def _decoy(self, crop: Image, random: Generator) -> Image:
        """A piece of background of the crop's size, or the crop upside down, which is harder."""
        if self.examples.orientation is Orientation.UPRIGHT and random.random() < UPENDED_SHARE:
            return crop[::-1]
        shape = crop.shape[:2]
        source = pixels_of(self.empty[random.integers(len(self.empty))])
        top, left = random.integers(np.maximum(np.subtract(source.shape[:2], shape), 1))
        return source[top : top + shape[0], left : left + shape[1]]


def _paste(crop: Image, pixels: Image, box: Array, random: Generator) -> None:
    """Tilted, and with some of the brightness of what it covers."""
    (left, top), sides = box[:2], box[2:]
    tilt = cv2.getRotationMatrix2D((sides - 1) / 2, random.uniform(-MAX_TILT, MAX_TILT), 1)
    patch = cv2.warpAffine(resize(crop, tuple(sides)), tilt, sides, borderMode=cv2.BORDER_REFLECT)
    covered = pixels[max(top, 0) : top + sides[1], max(left, 0) : left + sides[0]]
    gain = ((covered.mean() + 30) / (patch.mean() + 30)) ** random.random()
    patch = cv2.convertScaleAbs(patch, alpha=min(gain, 255 / max(patch.max(), 1)))
    paste(to_rgb(patch), pixels, box[:2], random.uniform(*FEATHERS) * sides)
