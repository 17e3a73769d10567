"""A few training photos made into many: stretched, dulled, upended, or put together from crops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.boxes import around, centres
from hoglab.data.crops import paste
from hoglab.data.images import read_image, resize, to_grey, to_rgb
from hoglab.data.photos import Photo
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.channels.tiles import Tile, cut_up, resized
from hoglab.features.channels import BRIGHTNESS, HUES, NO_HUE, mirrored
from hoglab.parallel import ordered_map, progress

Result = TypeVar("Result")
Random = np.random.Generator

GREY_SHARE = 0.3
LIKE_OBJECTS, LIKE_CLUTTER = 0.05, 0.15
"""The deviation of the log of the stretch: slight where objects must keep their shape."""
SHEET_SIDE = 5
"""Crops are pasted on a background in a grid of this many a side."""
SHEET_PITCH = 1.6


class Jitter(NamedTuple):
    """Standard deviations."""

    shift: float
    """As a share of the geometric mean of the box's sides."""
    log_scale: float
    angle: float


@dataclass
class AugmentedImage:
    image: ChannelImage
    photo: Photo
    """The size and boxes, as they are in this view."""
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

    def __init__(self, training: TrainingSet, finest_size: float, shadows: float) -> None:
        """Detail is kept only as far as it shows in objects `finest_size` px high."""
        random = np.random.default_rng(0)
        self.shape, self.shadows = training.shape, shadows
        self.min_size = min(self.shape.min_size, finest_size)
        self.pieces = cut_up(training, self.min_size / self.shape.min_size)
        self.backgrounds = [piece for piece in self.pieces if not len(piece.photo.boxes)]
        crops = [training.crops[at] for at in random.permutation(len(training.crops))]
        sheets = [crops[at : at + SHEET_SIDE**2] for at in range(0, len(crops), SHEET_SIDE**2)]
        labelled = [piece for piece in self.pieces if len(piece.photo.boxes)]
        sources: list[Tile | list[Path]] = [*labelled, *sheets]
        self.sources = [sources[at] for at in random.permutation(len(sources))]
        objects = sum(len(piece.photo.boxes) for piece in labelled) + len(sheets) * SHEET_SIDE**2
        self.objects_in_a_view = objects / len(sources) / 2
        self.cycle = max(2 * len(sources), 4 * len(self.backgrounds))
        """So many views show everything once."""
        self._shown = 0

    def map(
        self, work: Callable[[AugmentedImage], Result], count: int, label: str
    ) -> Iterator[Result]:
        """Apply `work` to the next `count` views, on all threads."""
        numbers = range(self._shown, self._shown + count)
        self._shown += count
        return iter(progress(ordered_map(lambda at: work(self._view(at)), numbers), label, count))

    def _view(self, number: int) -> AugmentedImage:
        random = np.random.default_rng(number)
        if number % 2 == 0:
            source = self.sources[number // 2 % len(self.sources)]
            if isinstance(source, Tile):
                view = self._varied(
                    source.read(), source.photo, self.min_size, LIKE_OBJECTS, random
                )
                return replace(view, may_hide_objects=True)
            return self._varied(*self._sheet(source, random), LIKE_OBJECTS, random)
        if number % 4 == 1 and self.backgrounds:
            piece = self.backgrounds[number // 4 % len(self.backgrounds)]
            return self._varied(
                piece.read(), piece.photo, 0.5 * self.min_size, LIKE_CLUTTER, random
            )
        # Upside down, an unlabelled object no longer looks like one, but clutter stays clutter.
        piece = self.pieces[random.integers(len(self.pieces))]
        image, photo = cv2.flip(piece.read(), 0), _upended(piece.photo)
        view = self._varied(image, photo, 0.7 * self.min_size, LIKE_CLUTTER, random)
        return replace(view, upended=True)

    def _varied(
        self, image: Image, photo: Photo, min_size: float, stretch: float, random: Random
    ) -> AugmentedImage:
        width = max(1, round(photo.size[0] * np.exp(random.normal(0, stretch))))
        photo = resized(photo, (width, photo.size[1]))
        image = cv2.resize(image, photo.size)
        if self.shadows and random.random() < self.shadows:
            image = _shadowed(image, min_size, random)
        if random.random() < 0.5:
            image = _dulled(image, random)
        return AugmentedImage(
            ChannelImage(image), photo, min_size * random.uniform(0.9, 1.05), random
        )

    def _sheet(self, crops: list[Path], random: Random) -> tuple[Image, Photo, float]:
        """The crops in a grid on some background: the pixels, the boxes and the least size."""
        pieces = self.backgrounds or self.pieces
        backdrop = pieces[random.integers(len(pieces))]
        height = self.min_size * 2.2 ** random.random()
        size = np.ceil([height * self.shape.aspect, height]).astype(int)
        pitch = np.ceil(SHEET_PITCH * size).astype(int)
        columns, rows = (SHEET_SIDE * pitch).tolist()
        form = to_rgb if self.shape.colour else to_grey
        sheet = resize(form(backdrop.read()), (columns, rows)).copy()
        boxes = []
        for place, path in enumerate(np.resize(np.array(crops, object), SHEET_SIDE**2)):
            corner = pitch * divmod(place, SHEET_SIDE) + random.integers(pitch - size + 1)
            _paste(resize(form(read_image(path)), tuple(size.tolist())), sheet, corner, random)
            boxes.append([*corner, *size])
        moved = resized(backdrop.photo, (columns, rows))
        ignored = np.vstack([moved.boxes, moved.ignored])
        return sheet, Photo(moved.path, moved.size, np.array(boxes, float), ignored), 0.8 * height


def jittered(anchors: Boxes, jitter: Jitter, random: Random) -> tuple[Boxes, Array]:
    """The boxes moved and rescaled at random, and an angle for each."""
    noise = random.normal(size=(len(anchors), 4)).clip(-2.5, 2.5)
    sizes = anchors[:, 2:4]
    shifts = jitter.shift * noise[:, :2] * np.sqrt(sizes.prod(axis=1, keepdims=True))
    moved = around(centres(anchors) + shifts, sizes * np.exp(jitter.log_scale * noise[:, 2:3]))
    return moved, jitter.angle * noise[:, 3]


def vary(windows: Array, mirror: bool, random: Random) -> Array:
    """In place: drain some of colour, change the light of all, and mirror every other one."""
    count = len(windows)
    if mirror:
        windows[::2] = mirrored(windows[::2])
    windows[random.random(count) < GREY_SHARE, HUES] = NO_HUE
    gain = np.exp(0.2 * random.standard_normal((count, 1, 1), np.float32))
    offset = 12 * random.standard_normal((count, 1, 1), np.float32)
    windows[:, BRIGHTNESS] = np.clip(gain * windows[:, BRIGHTNESS] + offset, 0, 255)
    return windows


def _upended(photo: Photo) -> Photo:
    def flip(boxes: Boxes) -> Boxes:
        x, y, width, height = boxes.T
        return np.column_stack([x, photo.size[1] - y - height, width, height])

    return photo.moved(flip)


def _shadowed(image: Image, reach: float, random: Random) -> Image:
    """Under a random exposure, and light that changes over about `reach` pixels."""
    knots = np.ceil(np.divide(image.shape[:2], reach)).astype(int) + 1
    gains = np.exp(random.normal(random.normal(0, 0.5), 0.6 * random.random(), knots))
    light = cv2.resize(gains.astype(np.float32), image.shape[1::-1])
    return cv2.multiply(image, to_rgb(light) if image.ndim == 3 else light, dtype=cv2.CV_8U)


def _dulled(image: Image, random: Random) -> Image:
    """As a worse camera might have seen it: less sharp, grainy, with other tones and contrast."""
    blurred = cv2.GaussianBlur(image, (5, 5), random.uniform(0.2, 1.2))
    tones = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.3))
    contrast = random.uniform(0.5, 1)
    tones = contrast * tones + random.uniform(0, 1 - contrast)
    dull = cv2.LUT(blurred, np.round(255 * tones).astype(np.uint8))
    if random.random() < 0.6:
        return dull
    most = int(random.integers(2, 20))
    grain = random.integers(0, 2 * most, image.shape[:2], np.uint8)
    return cv2.addWeighted(dull, 1, to_rgb(grain) if image.ndim == 3 else grain, 1, -most)


def _paste(crop: Image, sheet: Image, corner: Array, random: Random) -> None:
    """The crop stays whole: what fades out is its reflection round it."""
    feather = max(1, round(min(crop.shape[:2]) * random.uniform(0.1, 0.3)))
    padded = cv2.copyMakeBorder(crop, *[feather - 1] * 4, cv2.BORDER_REFLECT)
    paste(padded, sheet, corner - feather + 1, np.full(2, feather))
