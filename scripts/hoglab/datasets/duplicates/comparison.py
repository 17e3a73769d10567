"""Whether two images are copies. The answer depends on those two alone.

The limits here lie between what benchmarks/duplicates.py finds for copies and for other pairs.
"""

from functools import cache

import cv2
import numpy as np

from hoglab.arrays import Array
from hoglab.datasets.duplicates.alignment import best_flip, keypoint_maps, refine, warp
from hoglab.datasets.duplicates.names import is_generic
from hoglab.datasets.duplicates.overlay import Overlay
from hoglab.datasets.duplicates.signature import Signature

PAN_OVERLAP = 0.25
"""The share of a frame that the next one of a pan must show too."""
COPY_OVERLAP = 0.6
"""The same for a cropped copy. Views that share less are related, but each has much of its own."""


def are_copies(first: Signature, second: Signature, min_overlap: float = PAN_OVERLAP) -> bool:
    """`min_overlap` is the share of each image that the other must show."""
    share_a_name = bool(first.name) and first.name == second.name
    if share_a_name and not is_generic(first.name):
        return True
    first, second = sorted([first, second], key=lambda one: one.jpeg)  # For symmetry.
    side = min(first.side, second.side)
    a, b = first.thumbnail(side), second.thumbnail(side)
    if np.linalg.norm(first.layout - second.layout) < 0.3 and _is_same(Overlay(a, best_flip(a, b))):
        return True
    for rough, inliers in keypoint_maps(first.keypoints, second.keypoints, side):
        if share_a_name:  # Then this is enough: exporters also add noise and blot parts out.
            return True
        affine = refine(a, b, rough, _oval(side))
        region, overlap = _common_region(affine, side)
        overlay = Overlay(a, warp(b, affine, a.shape), region)
        if overlap >= min_overlap and _is_edited(overlay, inliers):
            return True
    return False


def _is_same(overlay: Overlay) -> bool:
    """The same pixels, but for compression and tone. This needs no keypoints."""
    return (
        overlay.detail_correlation() > 0.92
        and overlay.differences(slack=0).max() < 6
        and overlay.shared_texture()[1] > 0.75
        and overlay.phase_agreement() > 0.85
    )


def _is_edited(overlay: Overlay, inliers: int) -> bool:
    """The same picture after resampling, or a moment later."""
    if overlay.detail_correlation() < 0.85:
        return False
    if not _is_distinctive(overlay, inliers) or overlay.phase_agreement() < 0.75:
        return False
    # Photos from a fixed camera agree closely, except for the place where something new is.
    usual = np.percentile(overlay.differences(slack=0), 90)
    slack = 2 if usual > 6 else 1  # In a video, much has moved a little.
    return bool(overlay.differences(slack).max() < min(1.5 + 1.5 * usual, 12))


def _is_distinctive(overlay: Overlay, inliers: int) -> bool:
    """Whether enough is shared. Any disc or printed letter can be laid on another of its kind."""
    of_region, of_detail = overlay.shared_texture()
    if overlay.is_two_toned():
        return of_region > 0.85
    return of_region > 0.55 or (inliers >= 6 and (of_region > 0.4 or of_detail > 0.7))


def _common_region(affine: Array, side: int) -> tuple[Array, float]:
    """What both thumbnails show, and the lesser of its shares of the two.

    Corners are left out, unless there was no turn that could have filled them in.
    """
    linear = np.abs(affine[:, :2])
    is_only_shifted = np.abs(linear - linear.round()).max() < 0.01
    frame = np.pad(np.ones((side - 4, side - 4), np.uint8), 2) if is_only_shifted else _oval(side)
    region = (frame & cv2.warpAffine(frame, affine, frame.shape, flags=cv2.WARP_INVERSE_MAP)) > 0
    return region, region.sum() / frame.sum() * min(abs(np.linalg.det(affine[:, :2])), 1)


@cache
def _oval(side: int) -> Array:
    offsets = np.indices((side, side)) - (side - 1) / 2
    return (np.hypot(*offsets) < 0.47 * side).astype(np.uint8)
