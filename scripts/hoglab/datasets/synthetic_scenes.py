"""Generated photos for a study that has only crops: held-out crops pasted on backgrounds."""

import math
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.boxes import overlaps
from hoglab.data.crops import paste
from hoglab.data.images import image_size, read_image, resize, to_grey, to_rgb, write_image
from hoglab.data.photos import Photo
from hoglab.datasets.feedback import derived_name
from hoglab.datasets.object_shape import ObjectShape

MOST_OBJECTS = 12
MOST_SCENES = 200
"""Backgrounds are used again only up to this many scenes."""
SIZE_RANGE = 3
"""Objects are pasted at up to this many times the minimum size."""
MOST_TILT = 8
"""Degrees."""
FEATHER = 0.1
"""The share of a crop's side over which it fades in, so that its edge does not give it away."""
MOSAIC_SIDE = 8


def compose_scenes(
    crops: Sequence[Path], backgrounds: Sequence[Photo], shape: ObjectShape, folder: Path, seed: int
) -> list[Photo]:
    """Scenes saved in `folder`: one for each background, or more if the crops need them."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(seed)
    count = max(len(backgrounds), min(math.ceil(len(crops) / MOST_OBJECTS), MOST_SCENES))
    shares = np.array_split(random.permutation(len(crops)), count)
    scenes = []
    for number, (background, share) in enumerate(zip(cycle(backgrounds), shares)):
        image = _as_trained(background.read(), shape).astype(np.float32)
        boxes = np.empty((0, 4))
        for index in share[:MOST_OBJECTS]:
            crop = _as_trained(read_image(crops[index], background.pixel_range), shape)
            box = _free_place(background.size, crop.shape[1] / len(crop), shape, boxes, random)
            if box is not None:
                _paste(crop, image, box, random)
                boxes = np.vstack([boxes, box])
        path = folder / derived_name(number, background.path)
        write_image(path, image.round().astype(np.uint8))
        scenes.append(Photo(path, background.size, boxes, pixel_range=background.pixel_range))
    return scenes


def with_patches_tiled(
    backgrounds: Sequence[Photo], shape: ObjectShape, folder: Path
) -> list[Photo]:
    """The backgrounds, with those too small to scan or to paste on joined into mosaics."""
    room = 2 * shape.min_size * np.array([shape.aspect, 1])
    photos = [photo for photo in backgrounds if (photo.size >= room).all()]
    patches = [photo for photo in backgrounds if (photo.size < room).any()]
    for start in range(0, len(patches), MOSAIC_SIDE**2):
        batch = patches[start : start + MOSAIC_SIDE**2]
        size = np.maximum(np.median([patch.size for patch in batch], axis=0), room / 2)
        tiles = [
            resize(_as_trained(patch.read(), shape), tuple(size.astype(int))) for patch in batch
        ]
        side = max(3, math.ceil(math.sqrt(len(tiles))))
        order = np.arange(side * side).reshape(side, side) % len(tiles)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"mosaic{start // MOSAIC_SIDE**2}.png"
        write_image(path, np.vstack([np.hstack([tiles[at] for at in row]) for row in order]))
        photos.append(Photo(path, image_size(path), pixel_range=batch[0].pixel_range))
    return photos


def _as_trained(image: Image, shape: ObjectShape) -> Image:
    return (to_rgb if shape.colour else to_grey)(image)


def _free_place(
    room: tuple[int, int],
    aspect: float,
    shape: ObjectShape,
    taken: Array,
    random: np.random.Generator,
) -> Array | None:
    for _ in range(20):
        height = shape.min_size * SIZE_RANGE ** random.random()
        size = np.ceil([aspect * height, height]).astype(int)
        if (size <= room).all():
            box = np.r_[random.integers(room - size + 1), size]
            if not overlaps(box[None], taken).any():
                return box
    return None


def _paste(crop: Image, image: Array, box: Array, random: np.random.Generator) -> None:
    """Tilted, and with less contrast at times, as a scan would meet it."""
    width, height = box[2:].tolist()
    tilt = random.uniform(-MOST_TILT, MOST_TILT)
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), tilt, 1)
    sized = resize(crop, (width, height))
    pixels = cv2.warpAffine(sized, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    pixels = pixels.mean() + (pixels - pixels.mean()) * random.uniform(0.5, 1)
    paste(pixels, image, box[:2], FEATHER * (box[2:] + 1))
