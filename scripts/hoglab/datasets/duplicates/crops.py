"""Finding the photos that crops were cut from.

One keypoint that a crop and a photo share says where the crop would lie, and how large. That
place is then cut out and compared with the crop. So are the photo's labelled boxes.
"""

from collections.abc import Iterable, Iterator
from itertools import repeat

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.crops import cut_window
from hoglab.data.images import resize, to_grey
from hoglab.datasets.duplicates.alignment import refine, warp
from hoglab.datasets.duplicates.blobs import find_blobs
from hoglab.datasets.duplicates.neighbours import NeighbourIndex
from hoglab.datasets.duplicates.overlay import Overlay
from hoglab.parallel import ordered_map, progress

CROP_PIXELS = 80 * 80
PHOTO_PIXELS = 1_000_000
"""Larger ones are shrunk to these areas before their keypoints are sought."""
CROP_KEYPOINTS = 32
PHOTO_KEYPOINTS = 4000
MIN_SIDE = 12
MIN_AREA = 18 * 18
"""Of a place that a keypoint proposes. One with fewer pixels can match by chance."""
MAX_DISTANCE = 0.5
"""Between the patches of matching keypoints, which have unit norm."""
MIN_LIKENESS = 0.8
"""The correlation of a place's layout with its crop's, below which the place is not examined."""
PATIENCE = 20
"""A photo's keypoints are given up after this many places that do not show their crop."""

Proposal = tuple[int, Array]
"""A crop's row in the index, and the box where it may lie."""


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
        self._crops = [side for crop in crops for side in (crop, crop[:, ::-1])]
        """Each crop is followed by its mirror image."""
        self._sizes = np.array([crop.shape[::-1] for crop in self._crops])
        self._layouts = np.concatenate(
            [_layouts(crop, np.array([[0, 0, *crop.shape[::-1]]])) for crop in self._crops]
        )
        self._by_layout = NeighbourIndex(list(self._layouts[:, None]))
        places, patches = [], []
        blobs = ordered_map(lambda crop: find_blobs(crop, CROP_KEYPOINTS), crops)
        for crop, (own_places, own_patches) in zip(crops, blobs, strict=True):
            places += [own_places, own_places * (-1, 1, 1) + (crop.shape[1] - 1, 0, 0)]
            patches += [_flat(own_patches), _flat(own_patches[..., ::-1])]
        self._places = np.concatenate(places)
        self._by_patch = NeighbourIndex(patches)

    def crops_in(self, photo: Image, boxes: Boxes) -> set[int]:
        grey = to_grey(photo)
        found: set[int] = set()
        for proposals, patience in [
            (self._at_boxes(grey, boxes), np.inf),
            (self._at_keypoints(grey), PATIENCE),
        ]:
            for crop, box in proposals:
                if crop // 2 in found:
                    continue
                if _lies_at(self._crops[crop], grey, box):
                    found.add(crop // 2)
                elif not (patience := patience - 1):
                    break
        return found

    def _at_boxes(self, photo: Image, boxes: Boxes) -> Iterator[Proposal]:
        boxes = boxes[(boxes[:, 2:] > MIN_SIDE).all(axis=1)]
        own, crops, _ = self._by_layout.near(_layouts(photo, boxes), 3, radius=0.4)
        return zip(crops.tolist(), boxes[own], strict=True)

    def _at_keypoints(self, photo: Image) -> Iterator[Proposal]:
        """Those whose layout is most like their crop's come first."""
        small = _at_most(photo, PHOTO_PIXELS)
        places, patches = find_blobs(small, PHOTO_KEYPOINTS)
        own, other, _ = self._by_patch.near(_flat(patches), 2, MAX_DISTANCE)
        crops = self._by_patch.owners[other]
        scales = places[own, 2:] / self._places[other, 2:]
        corners = places[own, :2] + 0.5 - scales * (self._places[other, :2] + 0.5)
        sizes = scales * self._sizes[crops]
        fits = (corners + sizes / 4 > 0) & (corners + sizes * 3 / 4 < small.shape[::-1])
        kept = (fits & (sizes > MIN_SIDE)).all(axis=1) & (sizes.prod(axis=1) > MIN_AREA)
        crops, boxes = crops[kept], np.c_[corners, sizes][kept]
        likeness = (_layouts(small, boxes) * self._layouts[crops]).sum(axis=1)
        best = np.argsort(-likeness)[: np.count_nonzero(likeness > MIN_LIKENESS)]
        return zip(crops[best].tolist(), boxes[best] * len(photo) / len(small), strict=True)


def _layouts(image: Image, boxes: Boxes) -> Array:
    """(N, 64): each box as a picture of 8x8 cells, with zero mean and unit norm."""
    edges = np.rint(boxes[:, :2, None] + boxes[:, 2:, None] * np.linspace(0, 1, 9)).astype(int)
    sides = np.array(image.shape[::-1])[:, None]
    starts = edges[..., :-1].clip(0, sides - 1)
    ends = edges[..., 1:].clip(starts + 1, sides)
    left, right = starts[:, 0, None], ends[:, 0, None]
    top, bottom = starts[:, 1, :, None], ends[:, 1, :, None]
    integral = cv2.integral(image, sdepth=cv2.CV_64F)
    sums = integral[bottom, right] - integral[top, right]
    sums -= integral[bottom, left] - integral[top, left]
    cells = _flat(sums / ((bottom - top) * (right - left))).astype(np.float32)
    cells -= cells.mean(axis=1, keepdims=True)
    return cells / np.linalg.norm(cells, axis=1, keepdims=True).clip(1)


def _flat(squares: Array) -> Array:
    return squares.reshape(len(squares), squares.shape[1] ** 2)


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
