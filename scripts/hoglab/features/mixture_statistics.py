"""The sums over descriptors from which both EM and Fisher vectors are made."""

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel

BLOCK = 512
"""Descriptors at a time, so that their log densities stay in the cache."""
NEGLIGIBLE = 1e-4


def mixture_statistics(
    points: Array,
    regions: Array,
    region_count: int,
    weights: Array,
    means: Array,
    variances: Array,
    negligible: float = NEGLIGIBLE,
) -> tuple[Array, Array, Array]:
    """Sums of 1, x and x squared over each region's points, weighted by their posteriors.

    `points` (N, D) is float32 and `regions` (N,) counts from 0. The sums are (regions, K, 1),
    (regions, K, D) and (regions, K, D). A Gaussian whose likelihood is a `negligible` share of the
    best one's gets none of a point.
    """
    gaussians, width = means.shape
    # A log density is linear in x and x squared, so one product gives them all.
    coefficients = np.ascontiguousarray(np.hstack([means, np.full_like(means, -0.5)]).T, np.float32)
    coefficients /= np.tile(variances, 2).T
    offsets = np.log(weights) - 0.5 * (means**2 / variances + np.log(variances)).sum(axis=1)
    offsets = offsets.astype(np.float32)
    cutoff = np.float32(np.log(negligible))
    counts = np.zeros((region_count, gaussians), np.float32)
    sums = np.zeros((region_count, gaussians, 2 * width), np.float32)
    for start in range(0, len(points), BLOCK):
        powers = _with_squares(points[start : start + BLOCK])
        scores = powers @ coefficients
        scores += offsets
        _accumulate(powers, scores, scores.argmax(axis=1), cutoff, regions[start:], counts, sums)
    return counts[..., None], sums[..., :width], sums[..., width:]


@kernel
def _with_squares(points: Array) -> Array:
    count, width = points.shape
    powers = np.empty((count, 2, width), np.float32)
    for point in range(count):
        for at in range(width):
            powers[point, 0, at] = points[point, at]
            powers[point, 1, at] = points[point, at] * points[point, at]
    return powers.reshape(count, 2 * width)


@kernel
def _accumulate(
    powers: Array,
    scores: Array,
    best: Array,
    cutoff: np.float32,
    regions: Array,
    counts: Array,
    sums: Array,
) -> None:
    """Only a few Gaussians matter to a point, which saves most exponentials and additions."""
    gaussians = scores.shape[1]
    likely = np.empty(gaussians + 1, np.uint32)
    shares = np.empty(gaussians, np.float32)
    for point in range(len(powers)):
        top = scores[point, best[point]]
        lowest = top + cutoff
        found = np.uint64(0)
        for gaussian in range(gaussians):
            likely[found] = gaussian
            found += np.uint64(scores[point, gaussian] >= lowest)
        total = np.float32(0)
        for rank in range(found):
            shares[rank] = np.exp(scores[point, likely[rank]] - top)
            total += shares[rank]
        region = np.uint64(regions[point])
        for rank in range(found):
            chosen, posterior = likely[rank], shares[rank] / total
            counts[region, chosen] += posterior
            for at in range(powers.shape[1]):
                sums[region, chosen, at] += posterior * powers[point, at]
