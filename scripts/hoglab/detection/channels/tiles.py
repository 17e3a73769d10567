"""Training photos at a bounded cost: shrunk if objects are large, cut up if they are tiny."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.boxes import areas, overlaps
from hoglab.data.images import resize, to_grey
from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape

TILE_AREA = 300
"""A tile's area, in smallest objects. A photo of up to twice this stays whole."""
MAX_SPREAD = 4
"""Tiles are up to this many times larger where typical objects are far above the smallest."""
CACHE_BYTES = 600 * 2**20
"""Room for decoded tiles. Those that do not fit are decoded each time."""


@dataclass(eq=False)
class Tile:
    photo: Photo
    """The file, with the tile's own size and boxes."""
    region: Array
    """Where it lies in the file, in whole pixels."""
    colour: bool
    cached_with: "list[Tile] | None" = None
    """The tiles of the same file, which one decoding serves; None if there is no room."""
    pixels: Image | None = None

    def read(self) -> Image:
        """Do not write to the result."""
        if self.pixels is not None:
            return self.pixels
        whole = self.photo.read()
        for tile in self.cached_with or []:
            tile.pixels = tile._cut(whole)
        return self._cut(whole) if self.pixels is None else self.pixels

    def _cut(self, whole: Image) -> Image:
        x, y, width, height = self.region
        part = resize(whole[y : y + height, x : x + width], self.photo.size)
        return (part if self.colour else to_grey(part)).copy()


def cut_up(photos: list[Photo], shape: ObjectShape, scale: float, seed: int = 0) -> list[Tile]:
    """Tiles of all photos, shrunk by `scale`, in a random order. Nothing is decoded yet."""
    random = np.random.default_rng(seed)
    spread = np.clip((shape.typical_size / shape.min_size) ** 2 / 2, 1, MAX_SPREAD)
    area = TILE_AREA * spread * shape.aspect * shape.min_size**2
    depth = 3 if shape.colour else 1
    most = max(1, int(CACHE_BYTES / len(photos) / (depth * area * scale**2)))
    tiles, used = [], 0
    for index in random.permutation(len(photos)):
        photo, own = photos[index], []
        for region in _regions(photo, area, most, random):
            # A region round a huge object is shrunk further, and its smallest objects are lost.
            shrink = min(1, math.sqrt(2 * area / region[2:].prod()))
            part = _within(photo, region, scale * shrink)
            if shrink < 1:
                part = part.ignore(areas(part.boxes) < shape.aspect * (scale * shape.min_size) ** 2)
            own.append(Tile(part, region, shape.colour))
        used += sum(depth * math.prod(tile.photo.size) for tile in own)
        for tile in own:
            tile.cached_with = own if used <= CACHE_BYTES else None
        tiles += own
    return tiles


def resized(photo: Photo, size: tuple[int, int]) -> Photo:
    factors = np.tile(np.divide(size, photo.size), 2)
    return photo.moved(lambda boxes: boxes * factors, size)


def _regions(photo: Photo, area: float, most: int, random: np.random.Generator) -> Iterator[Array]:
    """Up to `most` regions: round the objects while any is left out, and then anywhere."""
    size = np.array(photo.size)
    if size.prod() <= 2 * area:
        yield np.r_[0, 0, size]
        return
    left_out = random.permutation(photo.boxes)
    for count in range(most):
        if not len(left_out) and count >= min(size.prod() / area, most / 2):
            return
        box = left_out[0] if len(left_out) else np.r_[random.random(2) * size, 0, 0]
        sides = np.minimum(np.maximum(math.sqrt(area), 2 * box[2:]), size).astype(int)
        corner = box[:2] - random.uniform(0.25, 0.75, 2) * (sides - box[2:])
        region = np.r_[np.clip(corner, 0, size - sides).astype(int), sides]
        left_out = left_out[1:][overlaps(left_out[1:], region[None], "first")[:, 0] < 0.99]
        yield region


def _within(photo: Photo, region: Array, scale: float) -> Photo:
    """The photo as if cropped and shrunk. An object that the crop cuts is ignored."""
    frames = np.array([region, [0, 0, *photo.size]])
    inside, visible = overlaps(photo.boxes, frames, "first").T
    kept = inside >= 0.9 * visible
    shift = np.r_[region[:2], 0, 0]
    seen = kept | (inside > 0)
    width, height = region[2:].tolist()
    cropped = (
        photo.select(seen).ignore(~kept[seen]).moved(lambda boxes: boxes - shift, (width, height))
    )
    return resized(cropped, (max(1, round(width * scale)), max(1, round(height * scale))))
