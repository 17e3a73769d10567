"""SIFT keypoints (Lowe 2004) with short descriptors that a mirror does not change."""

from dataclasses import dataclass

import cv2
import numpy as np

from hoglab.arrays import Array, Image


def _smooth_basis() -> Array:
    """(128, 45): the 3x3 lowest cosines over SIFT's cells, by 5 harmonics over its directions."""
    cosines = np.cos(np.outer(np.arange(4) + 0.5, np.arange(3)) * np.pi / 4)
    angles = np.arange(8) * np.pi / 4
    harmonics = [np.cos(0 * angles), *(f(n * angles) for n in (1, 2) for f in (np.cos, np.sin))]
    basis = np.kron(np.kron(cosines, cosines), np.transpose(harmonics))
    return (basis / np.linalg.norm(basis, axis=0)).astype(np.float32)


_BASIS = _smooth_basis()
# A mirror reverses a descriptor's rows and directions, which negates the odd terms of each.
_MIRROR = np.kron(np.kron([1, -1, 1], [1, 1, 1]), [1, 1, -1, 1, -1]).astype(np.float32)
_HANDEDNESS = 2
"""The term whose sign tells a patch from its mirror image: of the odd ones, it varies most."""


@dataclass(frozen=True, slots=True)
class Keypoints:
    """Parallel arrays, the strongest keypoint first."""

    places: Array
    """(N, 4): x, y, diameter, and direction in degrees."""
    descriptors: Array
    """(N, 45), int8."""
    mirrored: Array
    """(N,): whether the patch was mirrored before it was described."""

    @classmethod
    def of(cls, grey: Image, count: int) -> "Keypoints":
        """About `count` of the strongest."""
        sift = cv2.SIFT_create(count, contrastThreshold=0.005, enable_precise_upscale=True)
        found, histograms = sift.detectAndCompute(grey, None)
        if not found:
            return cls.none()
        order = np.argsort([-point.response for point in found], kind="stable")
        places = np.array([(*point.pt, point.size, point.angle) for point in found], np.float32)
        terms = np.sqrt(histograms / histograms.sum(axis=1, keepdims=True).clip(1)) @ _BASIS
        mirrored = terms[:, _HANDEDNESS] < 0
        terms[mirrored] *= _MIRROR
        return cls(places[order], np.rint(127 * terms[order]).astype(np.int8), mirrored[order])

    @classmethod
    def none(cls) -> "Keypoints":
        return cls(np.empty((0, 4), np.float32), np.empty((0, 45), np.int8), np.empty(0, bool))

    def __len__(self) -> int:
        return len(self.places)
