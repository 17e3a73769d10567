"""Histograms of oriented gradients: Dalal and Triggs (2005), and Felzenszwalb et al. (2010).

Departures from the papers: a block has no Gaussian window, both variants interpolate votes in
angle as well as in space, and the image is continued by its edge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Literal

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.component import Count, Positive, Size, constant
from hoglab.errors import InputError
from hoglab.features import hog_kernels
from hoglab.features.base import FixedSizeFeature
from hoglab.features.hog_kernels import ORIENTATIONS
from hoglab.figures import Figure, Sheet

Variant = Literal["dalal-triggs", "felzenszwalb"]

NOISE = 1.0
"""A gradient, in grey levels, that normalisation should not blow up to full contrast."""
MAX_WIDTH: Final = 900_000
"""The kernel works out where a vote goes in float32, which is exact up to here."""
GLYPH_PIXELS = 21


@dataclass(kw_only=True, eq=False)
class Hog(FixedSizeFeature):
    """Histograms of oriented gradients on a grid of cells."""

    cell: Count = 8
    """The side of a cell in pixels."""
    variant: Variant = "dalal-triggs"
    """`dalal-triggs`: 36 values for each 2x2 block. `felzenszwalb`: 31 values for each cell."""
    scaled: bool = False
    """Whether to scale vectors to a length of about 1, so that one range of C suits any size."""

    noise: Positive = constant(NOISE)

    def learn(self, images: Sequence[Image], labels: Array) -> None:
        super().learn(images, labels)
        if min(self.size_) < 2 * self.cell:
            raise InputError(
                "hog: {}x{} images hold under 2x2 cells. ".format(*self.size_)
                + f"Set cell to {min(self.size_) // 2} or less, or set a larger size."
            )

    def describe(self, image: Image) -> Array:
        planes = self.planes(image)
        return planes.ravel() / planes[0].size ** 0.5 if self.scaled else planes.ravel()

    def vector_length(self) -> int:
        across, down = (side // self.cell for side in self.size_)
        return (
            31 * across * down if self.variant == "felzenszwalb" else 36 * (across - 1) * (down - 1)
        )

    def planes(self, image: Image) -> Array:
        cells = self.size_[0] // self.cell, self.size_[1] // self.cell
        return centred_planes(self.grey(image), self.cell, cells, self.variant, self.noise)

    def figures(self, images: Sequence[Image], labels: Array) -> list[Figure]:
        if labels.max() != 1:
            return []
        means = [
            np.mean([self.planes(images[i]) for i in np.flatnonzero(labels == label)[:500]], axis=0)
            for label in (0, 1)
        ]
        difference = means[1] - means[0]
        caption = "Edges that are stronger, on average, in one class than in the other."
        tiles = [glyphs(difference), glyphs(-difference)]
        return [Sheet("edges", caption, tiles, ["positive class", "negative class"])]


def hog_planes(
    image: Image,
    cell: int,
    corner: tuple[int, int],
    cells: Size,
    variant: Variant,
    noise: float = NOISE,
) -> Array:
    """float32 (values, rows, columns) for `cells` (across, down) from the pixel `corner` on.

    The cells may reach outside the image. Felzenszwalb's variant gives 31 values for each, and
    Dalal and Triggs's 36 for each 2x2 block of them. In colour, a pixel's strongest channel
    counts. The result is a view into planes that are slightly larger.
    """
    if variant == "felzenszwalb":
        normalise, bins, depth, ring, lost = hog_kernels.felzenszwalb, 2 * ORIENTATIONS, 31, 1, 2
    else:
        normalise, bins, depth, ring, lost = hog_kernels.dalal_triggs, ORIENTATIONS, 36, 0, 1
    columns, rows = cells[0] + 2 * ring, cells[1] + 2 * ring
    if (columns + 1) * cell > MAX_WIDTH:
        raise InputError(f"HOG takes images of up to {MAX_WIDTH:,} px across. Cut this one up.")
    left, top = corner[0] - ring * cell, corner[1] - ring * cell
    pixels = np.require(image, np.uint8, ["C", "W"]).reshape(*image.shape[:2], -1)
    histograms = np.empty((bins, rows, columns), np.float32)
    hog_kernels.cell_histograms(pixels, left, top, cell, histograms)
    features = np.empty((depth, rows, columns), np.float32)
    floor = (noise * cell**2) ** 2
    normalise(histograms.reshape(bins, -1), columns, floor, features.reshape(depth, -1))
    return features[:, : rows - lost, : columns - lost]


def centred_planes(
    image: Image, cell: int, cells: Size, variant: Variant, noise: float = NOISE
) -> Array:
    """`hog_planes` of a grid in the middle of the image."""
    height, width = image.shape[:2]
    corner = (width - cells[0] * cell) // 2, (height - cells[1] * cell) // 2
    return hog_planes(image, cell, corner, cells, variant, noise)


def glyphs(planes: Array) -> Array:
    """A picture of the positive values of either variant: a stroke along each edge."""
    whole_sets = len(planes) // ORIENTATIONS
    sets = planes[: whole_sets * ORIENTATIONS].reshape(whole_sets, ORIENTATIONS, *planes.shape[1:])
    strengths = sets.sum(axis=0).clip(min=0)
    upright = np.zeros((GLYPH_PIXELS, GLYPH_PIXELS), np.float32)
    middle = GLYPH_PIXELS // 2
    upright[1:-1, middle] = 1
    turns = (cv2.getRotationMatrix2D((middle, middle), -20 * step, 1) for step in range(9))
    strokes = [cv2.warpAffine(upright, turn, upright.shape) for turn in turns]
    picture = np.max([np.kron(*pair) for pair in zip(strengths, strokes, strict=True)], axis=0)
    return picture / max(picture.max(), 1e-12)
