"""A few training photos made into many: stretched, dulled, upended, or put together from crops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.crops import paste
from hoglab.data.images import read_image, resize, to_grey, to_rgb
from hoglab.data.photos import Photo
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import Random, dulled, shadowed
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.channels.tiles import Tile, cut_up, resized
from hoglab.features.channels import FLOORS
from hoglab.parallel import ordered_map, progress

Result = TypeVar("Result")

OBJECT_STRETCH, CLUTTER_STRETCH = 0.05, 0.15
"""The deviation of the log of the stretch: slight where objects must keep their shape."""
SHEET_SIDE = 5
"""Crops are pasted on a background in a grid of this many a side."""
SHEET_PITCH = 1.6


@dataclass
class AugmentedImage:
    channels: ChannelImage
    photo: Photo
    """The size and boxes, as they are in this image."""
    min_size: float
    random: Random
    upended: bool = False
    """If so, it only supplies background: its objects are neither examples nor counter-examples."""
    may_hide_objects: bool = False
    """Whether what lies outside its boxes may be an object that nobody labelled."""

    def copies(self, count: float) -> Boxes:
        """Each object's box, `count` times on average."""
        boxes = self.photo.boxes[:0] if self.upended else self.photo.boxes
        return np.repeat(boxes, (count + self.random.random(len(boxes))).astype(int), axis=0)


class AugmentedImages:
    """An endless, repeatable series. Of every four, two show objects and two only background."""

    def __init__(
        self, training: TrainingSet, finest_size: float, shadows: float, seed: int
    ) -> None:
        """Detail is kept only as far as it shows in objects `finest_size` px high."""
        random = np.random.default_rng(seed)
        self.shape, self.shadows, self.seed = training.shape, shadows, seed
        self.min_size = min(self.shape.min_size, finest_size)
        self.tiles = cut_up(training, self.min_size / self.shape.min_size, seed)
        self.pixel_range = training.pixel_range
        self.backgrounds = [tile for tile in self.tiles if not len(tile.photo.boxes)]
        crops = [training.crops[at] for at in random.permutation(len(training.crops))]
        sheets = [crops[at : at + SHEET_SIDE**2] for at in range(0, len(crops), SHEET_SIDE**2)]
        labelled = [tile for tile in self.tiles if len(tile.photo.boxes)]
        sources: list[Tile | list[Path]] = [*labelled, *sheets]
        self.sources = [sources[at] for at in random.permutation(len(sources))]
        objects = sum(len(tile.photo.boxes) for tile in labelled) + len(sheets) * SHEET_SIDE**2
        self.objects_per_image = objects / len(sources) / 2
        self.cycle = max(2 * len(sources), 4 * len(self.backgrounds))
        """So many images show everything once."""
        self.next_number = 0

    def map(
        self, work: Callable[[AugmentedImage], Result], count: int, label: str
    ) -> Iterator[Result]:
        """Apply `work` to the next `count` images, on all threads."""
        numbers = range(self.next_number, self.next_number + count)
        self.next_number += count
        return iter(progress(ordered_map(lambda at: work(self._image(at)), numbers), label, count))

    def _image(self, number: int) -> AugmentedImage:
        random = np.random.default_rng([number, self.seed])
        if number % 2 == 0:
            source = self.sources[number // 2 % len(self.sources)]
            if isinstance(source, Tile):
                augmented = self._augmented(
                    source.read(), source.photo, self.min_size, OBJECT_STRETCH, random
                )
                return replace(augmented, may_hide_objects=True)
            return self._augmented(*self._sheet(source, random), OBJECT_STRETCH, random)
        if number % 4 == 1 and self.backgrounds:
            tile = self.backgrounds[number // 4 % len(self.backgrounds)]
            return self._augmented(
                tile.read(), tile.photo, 0.5 * self.min_size, CLUTTER_STRETCH, random
            )
        # Upside down, an unlabelled object no longer looks like one, but clutter stays clutter.
        tile = self.tiles[random.integers(len(self.tiles))]
        image, photo = cv2.flip(tile.read(), 0), _upended(tile.photo)
        augmented = self._augmented(image, photo, 0.7 * self.min_size, CLUTTER_STRETCH, random)
        return replace(augmented, upended=True)

    def _augmented(
        self, image: Image, photo: Photo, min_size: float, stretch: float, random: Random
    ) -> AugmentedImage:
        width = max(1, round(photo.size[0] * np.exp(random.normal(0, stretch))))
        photo = resized(photo, (width, photo.size[1]))
        image = cv2.resize(image, photo.size)
        if self.shadows and random.random() < self.shadows:
            image = shadowed(image, min_size, random)
        if random.random() < 0.5:
            image = dulled(image, random)
        return AugmentedImage(
            ChannelImage(image, FLOORS), photo, min_size * random.uniform(0.9, 1.05), random
        )

    def _sheet(self, crops: list[Path], random: Random) -> tuple[Image, Photo, float]:
        """The crops in a grid on some background: the pixels, the boxes and the minimum size."""
        tiles = self.backgrounds or self.tiles
        backdrop = tiles[random.integers(len(tiles))]
        height = self.min_size * 2.2 ** random.random()
        size = np.ceil([height * self.shape.aspect, height]).astype(int)
        pitch = np.ceil(SHEET_PITCH * size).astype(int)
        columns, rows = (SHEET_SIDE * pitch).tolist()
        form = to_rgb if self.shape.colour else to_grey
        sheet = resize(form(backdrop.read()), (columns, rows)).copy()
        boxes = []
        for place, path in enumerate(np.resize(np.array(crops, object), SHEET_SIDE**2)):
            corner = pitch * divmod(place, SHEET_SIDE) + random.integers(pitch - size + 1)
            crop = form(read_image(path, self.pixel_range))
            _paste(resize(crop, tuple(size.tolist())), sheet, corner, random)
            boxes.append([*corner, *size])
        moved = resized(backdrop.photo, (columns, rows))
        ignored = np.vstack([moved.boxes, moved.ignored])
        return sheet, Photo(moved.path, moved.size, np.array(boxes, float), ignored), 0.8 * height


def _upended(photo: Photo) -> Photo:
    def flip(boxes: Boxes) -> Boxes:
        x, y, width, height = boxes.T
        return np.column_stack([x, photo.size[1] - y - height, width, height])

    return photo.moved(flip)


def _paste(crop: Image, sheet: Image, corner: Array, random: Random) -> None:
    """The crop stays whole: what fades out is its reflection round it."""
    feather = max(1, round(min(crop.shape[:2]) * random.uniform(0.1, 0.3)))
    padded = cv2.copyMakeBorder(crop, *[feather - 1] * 4, cv2.BORDER_REFLECT)
    paste(padded, sheet, corner - feather + 1, np.full(2, feather))
