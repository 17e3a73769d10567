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
            decoy = self._decoy(crop, random) if random.random() < DECOY_SHARE else None
            if decoy is None:
                added.append(box)
            _paste(crop if decoy is None else decoy, pixels, box, random)
            taken = np.vstack([taken, box])
        return pane.joined(Photo(pane.path, pane.size, np.reshape(added, (-1, 4))))

    def _crop(self, random: Generator) -> Image:
        crop = self.examples.crops[random.integers(len(self.examples.crops))]
        return np.rot90(pixels_of(crop), self.examples.quarter_turns(random))

    def _decoy(self, crop: Image, random: Generator) -> Image | None:
        """The crop upside down, or a random piece of a photo. None if that shows an object."""
        if self.examples.orientation is Orientation.UPRIGHT and random.random() < UPENDED_SHARE:
            return crop[::-1]
        photo = self.examples.photos[random.integers(len(self.examples.photos))]
        height, width = crop.shape[:2]
        left, top = random.integers(np.maximum(np.subtract(photo.size, (width, height)), 1))
        piece = np.array([[left, top, width, height]])
        if overlaps(piece, np.vstack([photo.boxes, photo.ignored])).any():
            return None
        return pixels_of(photo)[top : top + height, left : left + width]


def _paste(crop: Image, pixels: Image, box: Array, random: Generator) -> None:
    """Tilted, and with some of the brightness of what it covers."""
    (left, top), sides = box[:2], box[2:]
    tilt = cv2.getRotationMatrix2D((sides - 1) / 2, random.uniform(-MAX_TILT, MAX_TILT), 1)
    patch = cv2.warpAffine(resize(crop, tuple(sides)), tilt, sides, borderMode=cv2.BORDER_REFLECT)
    covered = pixels[max(top, 0) : top + sides[1], max(left, 0) : left + sides[0]]
    gain = ((covered.mean() + 30) / (patch.mean() + 30)) ** random.random()
    patch = cv2.convertScaleAbs(patch, alpha=min(gain, 255 / max(patch.max(), 1)))
    paste(to_rgb(patch), pixels, box[:2], random.uniform(*FEATHERS) * sides)
