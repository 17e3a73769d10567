"""Random boxes that show no object."""

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import overlaps
from hoglab.data.photos import Photo


def is_background(boxes: Boxes, photo: Photo, overlap: float) -> Array:
    """Which boxes have an IoU under `overlap` with every label, and lie in no ignored region."""
    near = overlaps(boxes, np.vstack([photo.boxes, photo.ignored])) >= max(overlap, 1e-9)
    covered = overlaps(boxes, photo.ignored, "first") >= 0.5
    return np.hstack([near, covered]).sum(axis=1) == 0


def place_on_background(
    photo: Photo, sizes: Array, overlap: float, random: np.random.Generator
) -> Boxes:
    """Put a box of each (width, height) anywhere in the photo. Gives those on background."""
    boxes = np.hstack([random.random(sizes.shape) * (photo.size - sizes), sizes])
    return boxes[is_background(boxes, photo, overlap)]


def random_background(
    photo: Photo,
    aspect: float,
    min_size: float,
    count: int,
    overlap: float,
    random: np.random.Generator,
) -> Boxes:
    """Up to `count` boxes away from the objects; small ones more often, as a scan meets them."""
    largest = min(photo.size[1], photo.size[0] / aspect)
    found = np.empty((0, 4))
    # Where objects fill the photo, only windows smaller than any object are background.
    for smallest in min(min_size, largest) / np.array([1, 1, 2, 4]):
        heights = 1 / random.uniform(1 / largest, 1 / smallest, (3 * count, 1))
        placed = place_on_background(photo, heights * [aspect, 1], overlap, random)
        found = np.vstack([found, placed])
        if len(found) >= count:
            break
    return found[:count]
