"""A few training photos made into many: stretched, dulled, turned, or put together from crops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.photos import Photo
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import Random, dulled, quarter_turned, shadowed, upended
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.channels.geometry import Geometry
from hoglab.detection.channels.orientation import JUDGED_IMAGES, Orientation, judge_orientation
from hoglab.detection.channels.sheets import CROPS_PER_SHEET, paste_sheet
from hoglab.detection.channels.tiles import Tile, cut_up, resized
from hoglab.features.channels import FLOORS
from hoglab.parallel import ordered_map, progress

Result = TypeVar("Result")

OBJECT_STRETCH, CLUTTER_STRETCH = 0.05, 0.15
"""The deviation of the log of the stretch: slight where objects must keep their shape."""
DULLED_SHARE = 0.5
MAX_IMAGES_PER_PHOTO = 4


@dataclass
class AugmentedImage:
    channels: ChannelImage
    photo: Photo
    """The size and boxes, as they are in this image."""
    min_size: float
    random: Random
    weights: Array
    """Each object's share of what is sampled from an average image. Rare classes have more."""
    may_hide_objects: bool = False
    """Whether what lies outside its boxes may be an object that nobody labelled."""

    def sample_objects(self, count: float | Array) -> Array:
        """Indices of boxes, with repeats: `count` of them, on average over all images."""
        copies = count * self.weights + self.random.random(len(self.weights))
        return np.repeat(np.arange(len(copies)), copies.astype(int))


class AugmentedImages:
    """An endless, repeatable series, in which some images show objects and some only background."""

    def __init__(
        self,
        training: TrainingSet,
        geometry: Geometry,
        mirror: bool,
        shadows: float,
        seed: int,
        start: int = 0,
    ) -> None:
        """`start` is the number of the first image. Each image follows from its number alone."""
        random, shape = np.random.default_rng(seed), geometry.shapes[0]
        self.training, self.shadows, self.seed, self.next_number = training, shadows, seed, start
        self.aspect, self.min_size = shape.aspect, min(shape.min_size, geometry.finest_size)
        self.tiles = cut_up(training.photos, shape, self.min_size / shape.min_size, seed)
        self.backgrounds = [tile for tile in self.tiles if not len(tile.photo.boxes)]
        crops = [training.crops[at] for at in random.permutation(len(training.crops))]
        sheets = [crops[at : at + CROPS_PER_SHEET] for at in range(0, len(crops), CROPS_PER_SHEET)]
        labelled = [tile for tile in self.tiles if len(tile.photo.boxes)]
        sources: list[Tile | list[Path]] = [*labelled, *sheets]
        self.sources = [sources[at] for at in random.permutation(len(sources))]
        self.orientation = self._judged_orientation(mirror) if training.upright else Orientation.ANY

        self.background_share = Fraction(1, 2)
        everything = max(2 * len(sources), 4 * len(self.backgrounds))
        if self.orientation is not Orientation.UPRIGHT:
            everything = len(sources) + len(self.backgrounds)
            share = Fraction(len(self.backgrounds), everything)
            self.background_share = min(self.background_share, share)
        self.cycle = min(everything, MAX_IMAGES_PER_PHOTO * (len(training.photos) + len(sheets)))
        """So many images show everything once, unless tiny objects have made very many tiles."""

        self._boxes, self._labels = self._objects(labelled, len(sheets))
        counts = np.bincount(self._labels, minlength=len(training.classes))
        weights = 1 / np.sqrt(np.maximum(counts, 1))
        per_image = weights @ counts / len(sources) * float(1 - self.background_share)
        self.class_weights = weights / per_image

    def map(
        self, work: Callable[[AugmentedImage], Result], count: int, label: str
    ) -> Iterator[Result]:
        """Apply `work` to the next `count` images, on all threads."""
        numbers = range(self.next_number, self.next_number + count)
        self.next_number += count
        return iter(progress(ordered_map(lambda at: work(self._image(at)), numbers), label, count))

    def mean_over_objects(self, measure: Callable[[Boxes], Array]) -> Array:
        """The mean of a row of values for each box, over the objects as they are sampled."""
        values = measure(self._boxes)
        if self.orientation is Orientation.ANY:
            values = np.mean([values, measure(self._boxes[:, [1, 0, 3, 2]])], axis=0)
        return np.average(values, axis=0, weights=self.class_weights[self._labels])

    def _objects(self, labelled: list[Tile], sheets: int) -> tuple[Boxes, Array]:
        """Every source's boxes and labels. A pasted crop stands as a box of one of its shapes."""
        shapes = [[0, 0, shape.aspect, 1] for shape in self.training.shapes if shape.label == 0]
        pasted = np.resize(shapes, (sheets * CROPS_PER_SHEET, 4))
        photos = [tile.photo for tile in labelled]
        labels = [np.zeros(len(pasted), int), *(photo.labels for photo in photos)]
        return np.vstack([pasted, *(photo.boxes for photo in photos)]), np.concatenate(labels)

    def _judged_orientation(self, mirror: bool) -> Orientation:
        def read(index: int) -> tuple[Image, Photo]:
            return self._read(self.sources[index], np.random.default_rng(index))[:2]

        judged = range(min(len(self.sources), JUDGED_IMAGES))
        orientation = judge_orientation(ordered_map(read, judged), mirror)
        if orientation is Orientation.EITHER_WAY_UP and not mirror:
            return Orientation.UNCLEAR  # An upended photo is a mirror image too.
        return orientation

    def _image(self, number: int) -> AugmentedImage:
        random = np.random.default_rng([number, self.seed])
        earlier_backgrounds = int(number * self.background_share)
        if int((number + 1) * self.background_share) > earlier_backgrounds:
            return self._background(earlier_backgrounds, random)
        source = self.sources[(number - earlier_backgrounds) % len(self.sources)]
        image = self._augmented(*self._read(source, random), OBJECT_STRETCH, random)
        return replace(image, may_hide_objects=isinstance(source, Tile))

    def _background(self, index: int, random: Random) -> AugmentedImage:
        if self.orientation is Orientation.UPRIGHT:
            index, is_odd = divmod(index, 2)
            if is_odd or not self.backgrounds:
                # Upside down, an unlabelled object no longer looks like one, but clutter does.
                tile = self.tiles[random.integers(len(self.tiles))]
                pixels, photo = upended(tile.read(), tile.photo)
                photo = photo.ignore(np.ones(len(photo.boxes), bool))
                return self._augmented(pixels, photo, 0.7 * self.min_size, CLUTTER_STRETCH, random)
        tile, min_size = self.backgrounds[index % len(self.backgrounds)], 0.5 * self.min_size
        return self._augmented(tile.read(), tile.photo, min_size, CLUTTER_STRETCH, random)

    def _read(self, source: Tile | list[Path], random: Random) -> tuple[Image, Photo, float]:
        """The pixels, the boxes and the minimum size."""
        if isinstance(source, Tile):
            return source.read(), source.photo, self.min_size
        backdrops = self.backgrounds or self.tiles
        backdrop = backdrops[random.integers(len(backdrops))]
        height = self.min_size * 2.2 ** random.random()
        area = self.aspect * height**2
        return *paste_sheet(source, backdrop, area, self.training, random), 0.8 * height

    def _augmented(
        self, pixels: Image, photo: Photo, min_size: float, stretch: float, random: Random
    ) -> AugmentedImage:
        if self.orientation is Orientation.EITHER_WAY_UP and random.integers(2):
            pixels, photo = upended(pixels, photo)
        for _ in range(random.integers(4) if self.orientation is Orientation.ANY else 0):
            pixels, photo = quarter_turned(pixels, photo)
        width = max(1, round(photo.size[0] * np.exp(random.normal(0, stretch))))
        photo = resized(photo, (width, photo.size[1]))
        pixels = cv2.resize(pixels, photo.size)
        if self.shadows and random.random() < self.shadows:
            pixels = shadowed(pixels, min_size, random)
        if random.random() < DULLED_SHARE:
            pixels = dulled(pixels, random)
        min_size *= random.uniform(0.9, 1.05)
        channels, weights = ChannelImage(pixels, FLOORS), self.class_weights[photo.labels]
        return AugmentedImage(channels, photo, min_size, random, weights)
