"""Upright keypoints: extrema of the difference of Gaussians (Lowe 2004), with the patch round each.

SIFT also doubles the image, finds each keypoint's direction and builds histograms. A crop is an
upright copy of a photo's pixels, so tracing it needs none of that, which is most of SIFT's time.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.ndimage import map_coordinates

from hoglab.arrays import Array, Image

LAYERS = 3
"""Scales in an octave."""
SIGMAS = 0.9 * 2 ** (np.arange(LAYERS + 3) / LAYERS)
PATCH = 1.5 * np.arange(-3, 4)
"""Where a patch is sampled, across and down, in sigmas from its centre."""
MARGIN = 3
"""Pixels from an octave's edge. Nearer to it, a crop's blobs differ from its photo's."""
MIN_CONTRAST = 0.2


def find_blobs(grey: Image, count: int) -> tuple[Array, Array]:
    """The strongest: (N, 3) x, y and sigma, and (N, 7, 7) patches of unit norm."""
    octaves = [(differences, *_extrema(differences)) for differences in _octaves(grey)]
    least = np.sort(np.concatenate([[0], *(contrasts for *_, contrasts in octaves)]))[-count:][0]
    places, patches = [], []
    for octave, (differences, extrema, contrasts) in enumerate(octaves):
        layer, y, x = extrema[:, contrasts >= least, None, None]
        sigma = SIGMAS[0] * 2 ** (layer / LAYERS)
        grid = np.broadcast_arrays(layer, y + sigma * PATCH[:, None], x + sigma * PATCH)
        patches.append(map_coordinates(differences, grid, order=1, mode="nearest"))
        places.append(2**octave * np.hstack([x, y, sigma])[..., 0])
    joined = np.concatenate(patches)
    return np.concatenate(places), joined / np.linalg.norm(joined, axis=(1, 2), keepdims=True)


def _octaves(grey: Image) -> Iterator[Array]:
    """Stacks of differences of Gaussians, each half the size of the one before."""
    blurred = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), np.sqrt(SIGMAS[0] ** 2 - 0.5**2))
    while True:
        levels = [blurred]
        for sigma in np.sqrt(np.diff(SIGMAS**2)):
            levels.append(cv2.GaussianBlur(levels[-1], (0, 0), sigma))
        yield np.diff(levels, axis=0)
        blurred = levels[LAYERS][::2, ::2]
        if min(blurred.shape) <= 2 * MARGIN:
            return


def _extrema(differences: Array) -> tuple[Array, Array]:
    """(3, N) layer, y and x, each to a fraction of a step, and (N,) contrasts."""
    finer, own, coarser = differences[:-2], differences[1:-1], differences[2:]
    is_peak = (own == [cv2.dilate(layer, None) for layer in own]) & (own > finer) & (own > coarser)
    is_pit = (own == [cv2.erode(layer, None) for layer in own]) & (own < finer) & (own < coarser)
    inner = (is_peak | is_pit)[:, MARGIN:-MARGIN, MARGIN:-MARGIN]
    points = np.unravel_index(np.flatnonzero(inner), inner.shape) + np.c_[[1, MARGIN, MARGIN]]
    peaks = differences[*points]
    steps = np.eye(3, dtype=int)[..., None]
    before, after = (differences[*(points[:, None] + way * steps)] - peaks for way in (-1, 1))
    kept = (np.abs(peaks) > MIN_CONTRAST) & ((before + after) * peaks < 0).all(axis=0)
    vertices = (before - after)[:, kept] / (before + after)[:, kept] / 2
    return points[:, kept] + vertices, np.abs(peaks[kept])
