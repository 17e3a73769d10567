"""The training photos at the network's scale, and what their boxes say about training."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.random import Generator

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import REACH, areas
from hoglab.data.images import read_image
from hoglab.data.photos import Photo
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.orientation import JUDGED_IMAGES, Orientation, judge_orientation
from hoglab.detection.network.scales import (
    LARGE_SIZE,
    Scales,
    quantile,
    scales_for_boxes,
    scales_for_height,
)
from hoglab.detection.network.scan import zoomed
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, progress

MIN_BOXES = 20
"""With fewer boxes than this, the scale follows the crops, if there are any."""
MIN_SIZE = 3
"""An object of fewer pixels across than this, once resized, is ignored."""
MIN_IN_VIEW = 0.35
"""An object of which less than this share is in view is ignored."""
EPOCHS = 45
PIXELS_A_STEP = 16 * 256**2
PIXELS_A_BOX, PIXELS_A_CROP = 2 * 256**2, 64**2
"""The most that each adds to an epoch, however much background surrounds it."""
STEPS_A_CLASS = 100
MIN_STEPS, MAX_STEPS = 800, 6000


@dataclass
class Examples:
    """Pixels wait in files, of which only the parts in use are read, so memory stays flat."""

    scales: Scales
    photos: list[Photo]
    """Resized. Each path is a file of bare pixels, which opens far faster than a .npy file."""
    crops: list[Photo]
    """Likewise, and shrunk if they are large."""
    orientation: Orientation = Orientation.UNCLEAR

    @classmethod
    def prepare(cls, training: TrainingSet, folder: Path, height: float | None = None) -> Self:
        photos = training.unfiltered or training.photos
        if height or (training.crops and sum(len(photo.boxes) for photo in photos) < MIN_BOXES):
            smallest = min(training.shapes, key=lambda shape: shape.min_size)
            scales = scales_for_height(photos, smallest, height)
        else:
            scales = scales_for_boxes(photos)

        def store_photo(numbered: tuple[int, Photo]) -> list[Photo]:
            number, photo = numbered
            image = photo.read()
            copies = [
                _stored(photo, image, zoom, folder / f"photo{number}-{level}")
                for level, zoom in enumerate(_training_zooms(photo, scales))
            ]
            return [scales.within_reach(copy) for copy in copies]

        def store_crop(numbered: tuple[int, Path]) -> Photo:
            number, path = numbered
            image = read_image(path, training.pixel_range)
            zoom = min(1, LARGE_SIZE / 2 / max(image.shape))
            size = image.shape[1::-1]
            filled = Photo(path, size, np.array([[0.0, 0, *size]]))
            return _stored(filled, image, zoom, folder / f"crop{number}")

        copies = ordered_map(store_photo, enumerate(progress(photos, "resizing photo")))
        resized = [photo for own in copies for photo in own]
        crops = list(ordered_map(store_crop, enumerate(training.crops)))
        if not any(len(photo.boxes) for photo in resized + crops):
            raise InputError("Every box is too small for the network. Check the annotations.")
        orientation = _orientation(crops + resized) if training.upright else Orientation.ANY
        return cls(scales, resized, crops, orientation)

    def quarter_turns(self, random: Generator) -> int:
        """A random number of them, if objects may lie any way round."""
        return int(random.integers(4)) if self.orientation is Orientation.ANY else 0

    def min_stride(self) -> int:
        """The finest stride worth its time: about half the size of the small objects."""
        sizes = np.sqrt(np.concatenate([areas(photo.boxes) for photo in self.photos]))
        if len(self.crops) > len(sizes):
            return 8
        small = quantile(sizes, np.concatenate([photo.labels for photo in self.photos]), 0.1)
        return 4 if small < 12 else 8 if small < 48 else 16

    def steps(self, classes: int) -> int:
        pixels = sum(math.prod(photo.size) for photo in self.photos)
        boxes = sum(len(photo.boxes) for photo in self.photos)
        epoch = min(pixels, PIXELS_A_BOX * boxes) + PIXELS_A_CROP * len(self.crops)
        steps = max(EPOCHS * epoch / PIXELS_A_STEP, STEPS_A_CLASS * classes, MIN_STEPS)
        return round(min(steps, MAX_STEPS))


def pixels_of(photo: Photo) -> Array:
    values = np.asarray(np.memmap(str(photo.path), mode="r")).reshape(*photo.size[::-1], -1)
    return values if values.shape[2] > 1 else values[..., 0]


def cut_to(photo: Photo, size: Array) -> Photo:
    """With its boxes clipped to this width and height."""

    def clipped(boxes: Boxes) -> Boxes:
        starts = boxes[:, :2].clip(0, size)
        return np.hstack([starts, (boxes[:, :2] + boxes[:, 2:]).clip(0, size) - starts])

    cut = photo.moved(clipped)
    cut = cut.ignore(areas(cut.boxes) <= MIN_IN_VIEW * areas(photo.boxes))
    return cut.select(slice(None), areas(cut.ignored) > 0)


def _training_zooms(photo: Photo, scales: Scales) -> list[float]:
    """Of the copies of the photo to train on.

    A smaller copy shows the objects that are too large in the one before. Of an empty photo, it
    shows the background as a scan of that copy will meet it.
    """
    zooms = scales.zooms(photo.size)
    if scales.follows_min_size:  # Each object is shown at every size down to the minimum.
        tallest = photo.boxes[:, 3].max(initial=0)
        last = min(zooms[-1], REACH * scales.min_height / tallest if tallest else math.inf)
        return [zooms[0] / 2**halvings for halvings in range(1 + int(math.log2(zooms[0] / last)))]
    longest = photo.boxes[:, 2:].max(initial=0) or min(photo.size)
    return zooms[: 1 + sum(longest * zoom > scales.max_length / 2 for zoom in zooms[:-1])]


def _orientation(photos: list[Photo]) -> Orientation:
    labelled = [photo for photo in photos if len(photo.boxes)]
    sample = labelled[:: math.ceil(len(labelled) / JUDGED_IMAGES)]
    return judge_orientation(((np.array(pixels_of(one)), one) for one in sample), mirror=False)


def _stored(photo: Photo, image: Image, zoom: float, file: Path) -> Photo:
    pixels = zoomed(image, zoom, np.uint8)
    pixels.tofile(file)
    size = pixels.shape[1], pixels.shape[0]
    factors = np.tile(np.divide(size, photo.size), 2)
    resized = replace(photo, path=file).moved(lambda boxes: boxes * factors, size)
    return cut_to(resized.ignore(areas(resized.boxes) < MIN_SIZE**2), np.array(size))
