"""Finding the photos that crops were cut from.

One keypoint that a crop and a photo share says where the crop would lie, and how large. That
place is then cut out and compared with the crop.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.crops import cut_window
from hoglab.data.images import resize, to_grey
from hoglab.datasets.duplicates.alignment import refine, warp
from hoglab.datasets.duplicates.keypoints import Keypoints
from hoglab.datasets.duplicates.neighbours import NeighbourIndex
from hoglab.datasets.duplicates.overlay import Overlay
from hoglab.parallel import ordered_map, progress

CROP_PIXELS = 64 * 64
PHOTO_PIXELS = 1_000_000
"""Larger ones are shrunk to these areas before their keypoints are sought."""
TRIES = 3
"""Places at which one crop is compared with one photo."""


@dataclass(frozen=True)
class _Crop:
    grey: Image
    keypoints: Keypoints

    @classmethod
    def of(cls, image: Image) -> "_Crop":
        grey = _at_most(to_grey(image), CROP_PIXELS)
        return cls(grey, Keypoints.of(grey, 24))


def crop_sources(crops: Iterable[Image], photos: Iterable[Image]) -> Array:
    """(N, 2): the index of a crop, and of a photo that it was cut from.

    The crop may have been resized, mirrored, brightened or re-encoded since. One that is too
    plain to have a keypoint is not found.
    """
    described = list(ordered_map(_Crop.of, crops))
    index = NeighbourIndex([crop.keypoints.descriptors for crop in described])
    if not len(index.owners):
        return np.empty((0, 2), int)
    places = np.concatenate([crop.keypoints.places for crop in described])
    mirrored = np.concatenate([crop.keypoints.mirrored for crop in described])
    sizes = np.array([crop.grey.shape[::-1] for crop in described])

    def crops_in(photo: Image) -> list[int]:
        grey = to_grey(photo)
        small = _at_most(grey, PHOTO_PIXELS)
        keypoints = Keypoints.of(small, 0)
        own, found, distances = index.near(keypoints.descriptors, 4, radius=30)
        owners, flips = index.owners[found], keypoints.mirrored[own] != mirrored[found]
        boxes, is_possible = _boxes(
            places[found], sizes[owners], flips, keypoints.places[own], small
        )
        boxes *= len(grey) / len(small)
        tries: dict[int, list[int]] = {}
        for match in np.flatnonzero(is_possible)[np.argsort(distances[is_possible])]:
            tries.setdefault(int(owners[match]), []).append(match)
        return [
            crop
            for crop, matches in tries.items()
            if any(
                _lies_at(described[crop].grey, flips[m], grey, boxes[m]) for m in matches[:TRIES]
            )
        ]

    inside = progress(ordered_map(crops_in, photos), "tracing crops")
    pairs = [(crop, photo) for photo, found in enumerate(inside) for crop in found]
    return np.array(sorted(pairs), int).reshape(-1, 2)


def _at_most(grey: Image, pixels: int) -> Image:
    scale = min(np.sqrt(pixels / grey.size), 1)
    return resize(grey, tuple(max(round(scale * side), 1) for side in grey.shape[::-1]))


def _boxes(
    in_crop: Array, crop_sizes: Array, flips: Array, in_photo: Array, photo: Image
) -> tuple[Array, Array]:
    """Where each pair of keypoints puts its crop, and whether it is upright and in the photo."""
    x, y, diameter, direction = in_crop.T
    x = np.where(flips, crop_sizes[:, 0] - 1 - x, x)
    direction = np.where(flips, 180 - direction, direction)
    scales = (in_photo[:, 2] / diameter)[:, None]
    corners = in_photo[:, :2] + 0.5 - scales * (np.c_[x, y] + 0.5)
    sizes = scales * crop_sizes
    is_upright = np.cos(np.radians(direction - in_photo[:, 3])) > np.cos(np.radians(20))
    is_inside = (corners + sizes / 4 > 0) & (corners + sizes * 3 / 4 < photo.shape[::-1])
    return np.c_[corners, sizes], is_upright & is_inside.all(axis=1) & (sizes.min(axis=1) > 12)


def _lies_at(crop: Image, is_mirrored: bool, photo: Image, box: Array) -> bool:
    crop = _at_most(crop[:, ::-1].copy() if is_mirrored else crop, min(48 * 48, box[2] * box[3]))
    size = np.array(crop.shape[::-1])
    margin = size // 4
    wider = np.r_[box[:2] - box[2:] * margin / size, box[2:] * (1 + 2 * margin / size)]
    patch = crop.astype(np.float32)
    surroundings = cut_window(photo, wider, tuple(size + 2 * margin)).astype(np.float32)
    rough = np.c_[np.eye(2), margin].astype(np.float32)
    if Overlay(patch, warp(surroundings, rough, patch.shape)).detail_correlation() < 0.25:
        return False
    overlay = Overlay(patch, warp(surroundings, refine(patch, surroundings, rough), patch.shape))
    return overlay.detail_correlation() > 0.92 and overlay.phase_agreement() > 0.85
