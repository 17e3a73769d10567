"""Finding the photos that crops were cut from.

One keypoint that a crop and a photo share says where the crop would lie, and how large. That
place is then cut out and compared with the crop. So are the photo's labelled boxes.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, repeat

import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.crops import cut_window
from hoglab.data.images import resize, to_grey
from hoglab.datasets.duplicates.alignment import refine, warp
from hoglab.datasets.duplicates.keypoints import Keypoints
from hoglab.datasets.duplicates.neighbours import NeighbourIndex
from hoglab.datasets.duplicates.overlay import Overlay
from hoglab.parallel import ordered_map, progress

CROP_PIXELS = 80 * 80
PHOTO_PIXELS = 1_000_000
"""Larger ones are shrunk to these areas before their keypoints are sought."""
PHOTO_KEYPOINTS = 4000
MIN_SIDE = 12
MAX_DISTANCE = 50
"""Between descriptors. It is generous, since a crop lacks part of what its keypoints describe."""
PATIENCE = 100
"""A photo is given up after this many places that do not show their crop."""

Proposal = tuple[int, bool, Array]
"""A crop's index, whether it is mirrored, and the box where it may lie."""


def crop_sources(
    crops: Iterable[Image], photos: Iterable[Image], boxes: Iterable[Boxes] | None = None
) -> Array:
    """(N, 2): the index of a crop, and of a photo that it was cut from.

    The crop may have been resized, mirrored, brightened or re-encoded since. One that is
    stretched, or too plain to have a keypoint, is found only at one of its photo's `boxes`.
    """
    greys = [_at_most(to_grey(crop), CROP_PIXELS) for crop in crops]
    if not greys:
        return np.empty((0, 2), int)
    index = _CropIndex(greys)
    labelled = zip(photos, repeat(np.empty((0, 4))) if boxes is None else boxes, strict=False)
    inside = ordered_map(lambda pair: index.crops_in(*pair), labelled)
    found = enumerate(progress(inside, "tracing crops"))
    return np.array(sorted((crop, photo) for photo, own in found for crop in own), int).reshape(
        -1, 2
    )


class _CropIndex:
    def __init__(self, crops: list[Image]) -> None:
        keypoints = list(ordered_map(lambda crop: Keypoints.of(crop, 24), crops))
        self._crops = crops
        self._sizes = np.array([crop.shape[::-1] for crop in crops])
        self._descriptors = NeighbourIndex([_upright_descriptors(own) for own in keypoints])
        self._layouts = NeighbourIndex([_layouts(crop) for crop in crops])
        self._places = np.concatenate([own.places for own in keypoints])
        self._mirrored = np.concatenate([own.mirrored for own in keypoints])

    def crops_in(self, photo: Image, boxes: Boxes) -> set[int]:
        grey = to_grey(photo)
        found: set[int] = set()
        failures = 0
        for crop, is_mirrored, box in chain(self._at_boxes(grey, boxes), self._at_keypoints(grey)):
            if crop in found or failures == PATIENCE:
                continue
            if _lies_at(self._crops[crop][:, :: -1 if is_mirrored else 1], grey, box):
                found.add(crop)
            else:
                failures += 1
        return found

    def _at_boxes(self, photo: Image, boxes: Boxes) -> Iterator[Proposal]:
        for box in boxes[(boxes[:, 2:] > MIN_SIDE).all(axis=1)]:
            layout = _layouts(cut_window(photo, box, (8, 8)))[:1]
            for row in self._layouts.near(layout, 3, radius=0.4)[1].tolist():
                yield row // 2, row % 2 == 1, box

    def _at_keypoints(self, photo: Image) -> Iterator[Proposal]:
        """The closest matches come first."""
        small = _at_most(photo, PHOTO_PIXELS)
        keypoints = Keypoints.of(small, PHOTO_KEYPOINTS)
        own, other, distances = self._descriptors.near(
            _upright_descriptors(keypoints), 2, MAX_DISTANCE
        )
        own, other = own[np.argsort(distances)], other[np.argsort(distances)]
        crops = self._descriptors.owners[other]
        is_mirrored = keypoints.mirrored[own] != self._mirrored[other]

        x, y, diameter, _ = self._places[other].T
        x = np.where(is_mirrored, self._sizes[crops, 0] - 1 - x, x)
        scales = (keypoints.places[own, 2] / diameter)[:, None]
        corners = keypoints.places[own, :2] + 0.5 - scales * (np.c_[x, y] + 0.5)
        sizes = scales * self._sizes[crops]
        fits = (corners + sizes / 4 > 0) & (corners + sizes * 3 / 4 < small.shape[::-1])
        kept = (fits & (sizes > MIN_SIDE)).all(axis=1)
        boxes = np.c_[corners, sizes] * len(photo) / len(small)
        return zip(crops[kept].tolist(), is_mirrored[kept], boxes[kept], strict=True)


def _layouts(crop: Image) -> Array:
    """(2, 64): a tiny picture of zero mean and unit norm, as it is and mirrored."""
    tiny = resize(crop, (8, 8)).astype(np.float32)
    tiny -= tiny.mean()
    return np.reshape([tiny, tiny[:, ::-1]], (2, 64)) / max(float(np.linalg.norm(tiny)), 1)


def _upright_descriptors(keypoints: Keypoints) -> Array:
    """With each keypoint's direction added, since crops are not turned."""
    directions = np.radians(keypoints.places[:, 3])
    across = np.where(keypoints.mirrored, -1, 1) * np.cos(directions)
    return np.c_[keypoints.descriptors, 80 * across, 80 * np.sin(directions)].astype(np.int8)


def _lies_at(crop: Image, photo: Image, box: Array) -> bool:
    # At the coarser of the two resolutions, across and down.
    size = np.minimum(_at_most(crop, 40 * 40).shape[::-1], np.ceil(box[2:]).astype(int))
    patch = resize(crop, tuple(size)).astype(np.float32)
    margin = size // 4
    wider = np.r_[box[:2] - box[2:] * margin / size, box[2:] * (1 + 2 * margin / size)]
    surroundings = cut_window(photo, wider, tuple(size + 2 * margin)).astype(np.float32)
    rough = np.c_[np.eye(2), margin].astype(np.float32)
    if Overlay(patch, warp(surroundings, rough, patch.shape)).detail_correlation() < 0.3:
        return False
    overlay = Overlay(patch, warp(surroundings, refine(patch, surroundings, rough), patch.shape))
    return overlay.detail_correlation() > 0.9 and overlay.phase_agreement() > 0.85


def _at_most(grey: Image, pixels: float) -> Image:
    scale = min(np.sqrt(pixels / grey.size), 1)
    return resize(grey, tuple(max(round(scale * side), 1) for side in grey.shape[::-1]))
