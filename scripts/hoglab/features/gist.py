"""GIST (Oliva and Torralba 2001): the energy of a Gabor filter bank, pooled on a coarse grid."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated

import cv2
import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Image
from hoglab.component import Count, Positive, constant
from hoglab.data.images import resize, to_grey
from hoglab.features.base import Feature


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
    """Whether to average with the mirror image's energies. Use it unless left and right matter."""

    side: Count = constant(192)
    """Every image is resized to a square of this side."""
    margin: Count = constant(32)
    """Mirrored pixels around it, which keep the circular convolution from wrapping."""
    finest_frequency: Positive = constant(0.3)
    """Cycles a pixel. Each further scale is `scale_ratio` coarser."""
    scale_ratio: Positive = constant(1.85)
    prefilter_cycles: Positive = constant(4.0)
    contrast_floor: Positive = constant(0.2)

    @property
    def padded_side(self) -> int:
        return self.side + 2 * self.margin

    @property
    def frequencies(self) -> tuple[float, ...]:
        return tuple(self.finest_frequency / self.scale_ratio**each for each in range(self.scales))

    def describe(self, image: Image) -> Array:
        spectrum = _spectrum(self.prefilter(image))
        energies = [
            self._pooled_energy(spectrum.take(band) * gain)
            for band, gain in filter_bank(self.frequencies, self.orientations, self.padded_side)
        ]
        pooled = np.reshape(energies, (self.scales, self.orientations, self.cells, self.cells))
        if self.mirror:
            pooled = pooled + pooled[:, -np.arange(self.orientations), :, ::-1]
        roots = np.sqrt(pooled.ravel())
        return roots / max(np.linalg.norm(roots), 1e-12)

    def vector_length(self) -> int:
        return self.scales * self.orientations * self.cells**2

    def prefilter(self, image: Image) -> Array:
        """The padded log image without its shading, divided by its local contrast."""
        grey = np.pad(resize(to_grey(image), (self.side, self.side)), self.margin, mode="symmetric")
        logs = np.log1p(grey, dtype=np.float32)
        logs -= logs.min()  # So that a blank image gives zeros, not amplified rounding.
        detail = logs - self._low_pass(logs)
        return detail / (self.contrast_floor + np.sqrt(np.abs(self._low_pass(detail * detail))))

    def _low_pass(self, image: Array) -> Array:
        """A Gaussian blur that halves `prefilter_cycles` an image, at a quarter of the size."""
        sigma = np.sqrt(2 * np.log(2)) * self.side / (2 * np.pi * self.prefilter_cycles)
        small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        return cv2.resize(cv2.GaussianBlur(small, (0, 0), sigma / 4), image.shape)

    def _pooled_energy(self, band: Array) -> Array:
        response = cv2.idft(band[..., None].view(np.float32)).view(np.complex64)[..., 0]
        margin = len(response) * self.margin // self.padded_side
        energy = np.abs(response[margin:-margin, margin:-margin])
        return cv2.resize(energy, (self.cells, self.cells), interpolation=cv2.INTER_AREA)


def gabor_gain(across: Array, down: Array, frequency: float, angle: float, count: int) -> Array:
    """The transfer function of one of `count` filters in a band, at these cycles a pixel."""
    radial = np.hypot(across, down) / frequency - 1
    turn = (np.arctan2(down, across) - angle + np.pi) % (2 * np.pi) - np.pi
    return np.exp(-3.5 * radial**2 - 2 * np.pi * (count / 8) ** 2 * turn**2)


@cache
def filter_bank(
    frequencies: tuple[float, ...], orientations: int, padded: int
) -> list[tuple[Array, Array]]:
    """For each filter, the square of the spectrum that it passes (as indices), and its gains.

    Moving a band to the origin leaves the response's magnitude as it is, so a small inverse
    transform of the square alone gives that magnitude on a coarser grid.
    """
    bank = []
    for scale, frequency in enumerate(frequencies):
        side = max(padded >> (scale + 1), 16)
        for angle in np.pi * np.arange(orientations) / orientations:
            centre = np.round(1.1 * frequency * padded * np.array([np.cos(angle), np.sin(angle)]))
            offsets = np.arange(side) - side // 2
            columns, rows = np.meshgrid(*(offsets + int(middle) for middle in centre))
            gain = gabor_gain(columns / padded, rows / padded, frequency, angle, orientations)
            gain *= np.maximum(abs(columns), abs(rows)) < padded // 2
            # This phase puts each coarse sample in the middle of the pixels that it stands for.
            shift = np.exp(1j * np.pi * (columns + rows) * (1 / side - 1 / padded))
            band = rows % padded * padded + columns % padded
            bank.append((band, (gain * shift).astype(np.complex64)))
    return bank


def _spectrum(image: Array) -> Array:
    return cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE).view(np.complex64)
