"""GIST (Oliva and Torralba 2001): the energy of a Gabor filter bank, pooled on a coarse grid."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

import cv2
import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.data.images import resize, to_grey
from hoglab.features.base import Feature

SIDE = 192
"""Every image is resized to a square of this side."""
MARGIN = 32
"""Mirrored pixels around it, which keep the circular convolution from wrapping."""
PADDED = SIDE + 2 * MARGIN
FINEST_FREQUENCY = 0.3
"""Cycles a pixel. Each further scale is `SCALE_RATIO` coarser."""
SCALE_RATIO = 1.85
PREFILTER_CYCLES = 4
CONTRAST_FLOOR = 0.2


@dataclass(kw_only=True, eq=False)
class Gist(Feature):
    """scales x orientations x cells x cells values: square roots of mean energy, of unit norm."""

    scales: Annotated[int, Ge(1), Le(6)] = 4
    """Frequency bands of the filter bank."""
    orientations: Annotated[int, Ge(2), Le(32)] = 8
    """Filters in each band."""
    cells: Annotated[int, Ge(1), Le(16)] = 4
    """Cells along each side of the pooling grid."""
    mirror: bool = False
    """Whether to average with the mirror image's energies: good unless left differs from right."""

    def describe(self, image: Image) -> Array:
        spectrum = _spectrum(prefilter(image))
        energies = [
            self._pooled_energy(spectrum.take(band) * gain)
            for band, gain in filter_bank(self.scales, self.orientations)
        ]
        pooled = np.reshape(energies, (self.scales, self.orientations, self.cells, self.cells))
        if self.mirror:
            pooled = pooled + pooled[:, -np.arange(self.orientations), :, ::-1]
        roots = np.sqrt(pooled.ravel())
        return roots / max(np.linalg.norm(roots), 1e-12)

    def _pooled_energy(self, band: Array) -> Array:
        response = cv2.idft(band[..., None].view(np.float32)).view(np.complex64)[..., 0]
        margin = len(response) * MARGIN // PADDED
        energy = np.abs(response[margin:-margin, margin:-margin])
        return cv2.resize(energy, (self.cells, self.cells), interpolation=cv2.INTER_AREA)


def prefilter(image: Image) -> Array:
    """The padded log image without its shading, divided by its local contrast."""
    grey = np.pad(resize(to_grey(image), (SIDE, SIDE)), MARGIN, mode="symmetric")
    logs = np.log1p(grey, dtype=np.float32)
    logs -= logs.min()  # So that a blank image gives zeros, not amplified rounding.
    detail = logs - _low_pass(logs)
    return detail / (CONTRAST_FLOOR + np.sqrt(np.abs(_low_pass(detail * detail))))


def gabor_gain(across: Array, down: Array, frequency: float, angle: float, count: int) -> Array:
    """The transfer function of one of `count` filters in a band, at these cycles a pixel."""
    radial = np.hypot(across, down) / frequency - 1
    turn = (np.arctan2(down, across) - angle + np.pi) % (2 * np.pi) - np.pi
    return np.exp(-3.5 * radial**2 - 2 * np.pi * (count / 8) ** 2 * turn**2)


@cache
def filter_bank(scales: int, orientations: int) -> list[tuple[Array, Array]]:
    """For each filter, the square of the spectrum that it passes (as indices), and its gains.

    Moving a band to the origin leaves the response's magnitude as it is, so a small inverse
    transform of the square alone gives that magnitude on a coarser grid.
    """
    bank = []
    for scale in range(scales):
        frequency = FINEST_FREQUENCY / SCALE_RATIO**scale
        side = max(PADDED >> (scale + 1), 16)
        for angle in np.pi * np.arange(orientations) / orientations:
            centre = np.round(1.1 * frequency * PADDED * np.array([np.cos(angle), np.sin(angle)]))
            offsets = np.arange(side) - side // 2
            columns, rows = np.meshgrid(*(offsets + int(middle) for middle in centre))
            gain = gabor_gain(columns / PADDED, rows / PADDED, frequency, angle, orientations)
            gain *= np.maximum(abs(columns), abs(rows)) < PADDED // 2
            # This phase puts each coarse sample in the middle of the pixels that it stands for.
            shift = np.exp(1j * np.pi * (columns + rows) * (1 / side - 1 / PADDED))
            band = rows % PADDED * PADDED + columns % PADDED
            bank.append((band, (gain * shift).astype(np.complex64)))
    return bank


def _spectrum(image: Array) -> Array:
    return cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE).view(np.complex64)


def _low_pass(image: Array) -> Array:
    """A Gaussian blur that halves `PREFILTER_CYCLES` an image, done at a quarter of the size."""
    sigma = np.sqrt(2 * np.log(2)) * SIDE / (2 * np.pi * PREFILTER_CYCLES)
    small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / 4), image.shape)
