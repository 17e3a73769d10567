"""Laying one image on another. An affine map is (2, 3), from the first's pixels to the second's."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from hoglab.arrays import Array
from hoglab.datasets.duplicates.keypoints import Keypoints
from hoglab.datasets.duplicates.signature import SIDE

MAX_DISTANCE = 40
"""Between the descriptors of matching keypoints. Unrelated ones are about 85 apart."""
MIN_INLIERS = 4
MAX_ZOOM = 2.0


def warp(second: Array, affine: Array, shape: tuple[int, ...]) -> Array:
    """The second image as it lies under a first one of this shape."""
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(second, affine, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def best_flip(first: Array, second: Array) -> Array:
    """The second, after the flip or quarter turn under which it correlates best with the first."""
    choices = product((second, second.T), (1, -1), (1, -1))
    flips = np.array([square[::down, ::across] for square, down, across in choices])
    return flips[np.argmax(flips.reshape(8, -1) @ (first - first.mean()).ravel())]


def keypoint_maps(first: Keypoints, second: Keypoints, side: int) -> Iterator[tuple[Array, int]]:
    """Affine maps between thumbnails of this side, by RANSAC, each with its count of inliers.

    Keypoints that match as they are may give one, and those that match mirrored another.
    """
    if min(len(first), len(second)) < MIN_INLIERS:
        return
    own, other = _mutual_matches(first.descriptors, second.descriptors)
    matches = np.c_[first.places[own, :2], second.places[other, :2]]
    matches = (matches + 0.5) * (side / SIDE) - 0.5
    is_mirrored = first.mirrored[own] != second.mirrored[other]
    for chosen in sorted([matches[is_mirrored], matches[~is_mirrored]], key=len, reverse=True):
        # SIFT repeats a keypoint for each of its strong directions.
        distinct = chosen[np.unique(chosen[:, 0], return_index=True)[1]]
        if len(distinct) >= MIN_INLIERS:
            sources, targets = distinct[:, :2].copy(), distinct[:, 2:].copy()
            affine, inliers = cv2.estimateAffine2D(
                sources, targets, ransacReprojThreshold=side / 48, maxIters=100
            )
            if affine is not None and inliers.sum() >= MIN_INLIERS and is_plausible(affine):
                yield affine.astype(np.float32), int(inliers.sum())


def is_plausible(affine: Array) -> bool:
    most, least = np.linalg.svd(np.nan_to_num(affine[:, :2]), compute_uv=False)
    return bool(most < MAX_ZOOM and least > 1 / MAX_ZOOM)


def refine(first: Array, second: Array, affine: Array, region: Array | None = None) -> Array:
    """Maximise the correlation (Evangelidis and Psarakis 2008), in a `region` of the second."""
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 2e-3
    try:
        _, refined = cv2.findTransformECC(
            first, second, affine.copy(), cv2.MOTION_AFFINE, stop, region, gaussFiltSize=3
        )
    except cv2.error:  # Its way to say that the two do not correlate.
        return affine
    return refined


def _mutual_matches(first: Array, second: Array) -> tuple[Array, Array]:
    """The indices of descriptors that are each other's nearest."""
    first, second = first.astype(np.float32), second.astype(np.float32)
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    nearest = squares.argmin(axis=1)
    is_mutual = squares.argmin(axis=0)[nearest] == np.arange(len(first))
    own = np.flatnonzero(is_mutual & (squares.min(axis=1) < MAX_DISTANCE**2))
    return own, nearest[own]
