"""Crops made into a photo: pasted in a grid on some background."""

from pathlib import Path

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.boxes import overlaps
from hoglab.data.crops import paste
from hoglab.data.images import read_image, resize, to_grey, to_rgb
from hoglab.data.photos import Photo
from hoglab.datasets.training_set import MIN_VISIBLE, TrainingSet
from hoglab.detection.channels.augmentation import Random
from hoglab.detection.channels.tiles import Tile, resized

SIDE = 5
CROPS_PER_SHEET = SIDE**2
PITCH = 1.6
"""The grid's spacing, in crops."""
TRIMMED_SHARE, MARGINS = 0.5, (0.2, 0.5)
"""This share of the sheets loses a margin on each side, of between these shares of a crop."""


def paste_sheet(
    crops: list[Path], backdrop: Tile, area: float, training: TrainingSet, random: Random
) -> tuple[Image, Photo]:
    """Each crop gets this area, in the nearest shape of the first class. Too few are repeated."""
    aspects = np.array([shape.aspect for shape in training.shapes if shape.label == 0])
    sizes = np.ceil(np.sqrt(area * np.column_stack([aspects, 1 / aspects]))).astype(int)
    pitch = np.ceil(PITCH * sizes.max(axis=0)).astype(int)
    columns, rows = (SIDE * pitch).tolist()
    form = to_rgb if backdrop.colour else to_grey
    sheet = resize(form(backdrop.read()), (columns, rows)).copy()
    boxes = []
    for place, path in enumerate(np.resize(np.array(crops, object), CROPS_PER_SHEET)):
        crop = form(read_image(path, training.pixel_range))
        size = sizes[np.abs(np.log(crop.shape[1] / len(crop) / aspects)).argmin()]
        corner = pitch * divmod(place, SIDE) + random.integers(pitch - size + 1)
        _paste(resize(crop, tuple(size.tolist())), sheet, corner, random)
        boxes.append([*corner, *size])
    behind = resized(backdrop.photo, (columns, rows))
    ignored = np.vstack([behind.boxes, behind.ignored])
    photo = Photo(behind.path, behind.size, np.array(boxes, float), ignored)
    return _trimmed(sheet, photo, random) if random.random() < TRIMMED_SHARE else (sheet, photo)


def _trimmed(sheet: Image, photo: Photo, random: Random) -> tuple[Image, Photo]:
    """With a frame that cuts through the outer crops, as a video's frame cuts through objects."""
    margins = random.uniform(*MARGINS, (2, 2)) * photo.boxes[:, 2:].min(axis=0)
    (left, top), (right, bottom) = margins.astype(int).tolist()
    width, height = photo.size[0] - left - right, photo.size[1] - top - bottom
    moved = photo.moved(lambda boxes: boxes - [left, top, 0, 0], (width, height))
    visible = overlaps(moved.boxes, np.array([[0, 0, width, height]]), "first")[:, 0]
    return sheet[top : top + height, left : left + width], moved.ignore(visible < MIN_VISIBLE)


def _paste(crop: Image, sheet: Image, corner: Array, random: Random) -> None:
    """The crop stays whole: what fades out is its reflection round it."""
    feather = max(1, round(min(crop.shape[:2]) * random.uniform(0.1, 0.3)))
    padded = cv2.copyMakeBorder(crop, *[feather - 1] * 4, cv2.BORDER_REFLECT)
    paste(padded, sheet, corner - feather + 1, np.full(2, feather))
