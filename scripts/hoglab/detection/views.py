"""A few training photos made into many: stretched, dulled, upended, or put together from crops."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.annotations import Photo
from hoglab.data.images import read_image, resize, to_grey, to_rgb
from hoglab.detection.boxes import around, centres
from hoglab.detection.channel_image import ChannelImage, halve
from hoglab.detection.training_set import TrainingSet
from hoglab.features.channels import BRIGHTNESS, HUES, NO_HUE, mirrored
from hoglab.parallel import ordered_map, progress

Result = TypeVar("Result")
Random = np.random.Generator

GREY_SHARE = 0.3
SHEET_SIDE = 5
"""Crops are pasted on a background in a grid of this many a side."""
SHEET_PITCH = 1.6
CACHE_BYTES = 600 * 2**20
"""Room for decoded photos. The others are decoded each time."""


class Jitter(NamedTuple):
    """Standard deviations."""

    shift: float
    """As a share of the geometric mean of the box's sides."""
    log_scale: float
    angle: float


@dataclass
class View:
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


class Views:
    """An endless, repeatable series. Of every four, two show objects and two only background."""

    def __init__(self, training: TrainingSet, finest_size: float) -> None:
        """Detail is kept only as far as it shows in objects `finest_size` px high."""
        random = np.random.default_rng(0)
        self.shape = training.shape
        self.photos = [training.photos[at] for at in random.permutation(len(training.photos))]
        crops = [training.crops[at] for at in random.permutation(len(training.crops))]
        sheets = [crops[at : at + SHEET_SIDE**2] for at in range(0, len(crops), SHEET_SIDE**2)]
        labelled = [photo for photo in self.photos if len(photo.boxes)]
        self.backgrounds = [photo for photo in self.photos if not len(photo.boxes)]
        sources: list[Photo | list[Path]] = [*labelled, *sheets]
        self.sources = [sources[at] for at in random.permutation(len(sources))]
        objects = sum(len(photo.boxes) for photo in labelled) + len(sheets) * SHEET_SIDE**2
        self.objects_in_a_view = objects / len(sources) / 2
        self.cycle = max(2 * len(sources), 4 * len(self.backgrounds))
        """So many views show everything once."""
        self._halvings = max(0, int(np.log2(self.shape.min_size / finest_size)))
        sizes = np.cumsum([3 * np.prod(photo.size) >> 2 * self._halvings for photo in self.photos])
        self._cached = {photo.path for photo in self.photos[: np.searchsorted(sizes, CACHE_BYTES)]}
        self._cache: dict[Path, Image] = {}
        self._shown = 0

    def map(self, work: Callable[[View], Result], count: int, label: str) -> Iterator[Result]:
        """Apply `work` to the next `count` views, on all threads."""
        numbers = range(self._shown, self._shown + count)
        self._shown += count
        return iter(progress(ordered_map(lambda at: work(self._view(at)), numbers), label, count))

    def _view(self, number: int) -> View:
        random = np.random.default_rng(number)
        if number % 2 == 0:
            source = self.sources[number // 2 % len(self.sources)]
            if isinstance(source, Photo):
                view = self._varied(*self._read(source), random, stretch=0.05, least=1)
                return replace(view, may_hide_objects=True)
            return self._varied(*self._sheet(source, random), random, stretch=0.05, least=1)
        if number % 4 == 1 and self.backgrounds:
            photo = self.backgrounds[number // 4 % len(self.backgrounds)]
            return self._varied(*self._read(photo), random, stretch=0.15, least=0.5)
        # Upside down, an unlabelled object no longer looks like one, but clutter stays clutter.
        image, photo, min_size = self._read(self.photos[random.integers(len(self.photos))])
        photo = _transformed(photo, photo.size, flip_axis=1)
        view = self._varied(cv2.flip(image, 0), photo, min_size, random, stretch=0.15, least=0.7)
        return replace(view, upended=True)

    def _varied(
        self, image: Image, photo: Photo, size: float, random: Random, stretch: float, least: float
    ) -> View:
        width = max(1, round(photo.size[0] * np.exp(random.normal(0, stretch))))
        photo = _transformed(photo, (width, photo.size[1]))
        image = cv2.resize(image, photo.size)
        if random.random() < 0.5:
            image = _dulled(image, random)
        return View(ChannelImage(image), photo, size * least * random.uniform(0.9, 1.05), random)

    def _read(self, photo: Photo) -> tuple[Image, Photo, float]:
        """The pixels, shrunk if objects are large, with the boxes and least size to match."""
        image = self._cache.get(photo.path)
        if image is None:
            image = read_image(photo.path) if self.shape.colour else to_grey(read_image(photo.path))
            for _ in range(self._halvings):
                image = halve(image)
            if photo.path in self._cached:
                self._cache[photo.path] = image
        size = image.shape[1], image.shape[0]
        return image, _transformed(photo, size), self.shape.min_size / 2**self._halvings

    def _sheet(self, crops: list[Path], random: Random) -> tuple[Image, Photo, float]:
        """The crops in a grid, on a piece of some photo. It is labelled only for them."""
        photos = self.backgrounds or self.photos
        backdrop, photo, min_size = self._read(photos[random.integers(len(photos))])
        height = min_size * 2.2 ** random.random()
        size = np.ceil([height * self.shape.aspect, height]).astype(int)
        pitch = np.ceil(SHEET_PITCH * size).astype(int)
        columns, rows = (SHEET_SIDE * pitch).tolist()
        form = to_rgb if self.shape.colour else to_grey
        sheet = resize(form(backdrop), (columns, rows)).copy()
        boxes = []
        for place, path in enumerate(np.resize(np.array(crops, object), SHEET_SIDE**2)):
            corner = pitch * divmod(place, SHEET_SIDE) + random.integers(pitch - size + 1)
            _paste(resize(form(read_image(path)), tuple(size.tolist())), sheet, corner, random)
            boxes.append([*corner, *size])
        moved = _transformed(photo, (columns, rows))
        ignored = np.vstack([moved.boxes, moved.ignored])
        return sheet, replace(moved, boxes=np.array(boxes, float), ignored=ignored), 0.8 * height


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


def _transformed(photo: Photo, size: tuple[int, int], flip_axis: int | None = None) -> Photo:
    def move(boxes: Boxes) -> Boxes:
        moved = boxes * np.tile(np.divide(size, photo.size), 2)
        if flip_axis is not None:
            moved[:, flip_axis] = size[flip_axis] - moved[:, flip_axis] - moved[:, flip_axis + 2]
        return moved

    return replace(photo, size=size, boxes=move(photo.boxes), ignored=move(photo.ignored))


def _dulled(image: Image, random: Random) -> Image:
    """As a worse camera might have seen it: less sharp, with another tone curve and contrast."""
    blurred = cv2.GaussianBlur(image, (5, 5), random.uniform(0.2, 1.2))
    tones = np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.3))
    contrast = random.uniform(0.5, 1)
    tones = contrast * tones + random.uniform(0, 1 - contrast)
    return cv2.LUT(blurred, np.round(255 * tones).astype(np.uint8))


def _paste(crop: Image, sheet: Image, corner: Array, random: Random) -> None:
    """The crop's reflection fades out round it, so that no sharp edge gives its place away."""
    height, width = crop.shape[:2]
    margin = max(1, round(min(height, width) * random.uniform(0.1, 0.3)))
    padded = cv2.copyMakeBorder(crop, *[margin] * 4, cv2.BORDER_REFLECT)
    left, top = corner - margin
    down, across = (np.arange(side + 2 * margin) for side in (height, width))
    fades = [np.minimum(np.minimum(at, at[::-1]) / margin, 1) for at in (down, across)]
    opacity = np.outer(*fades).reshape(*padded.shape[:2], *[1] * (crop.ndim - 2))
    region = sheet[max(top, 0) : top + len(down), max(left, 0) : left + len(across)]
    seen = np.s_[max(-top, 0) :, max(-left, 0) :]
    inside = np.s_[: region.shape[0], : region.shape[1]]
    region[:] = region + opacity[seen][inside] * (padded[seen][inside] - region.astype(float))
