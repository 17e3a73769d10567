"""Splitting samples so that none has a twin on the other side."""

from collections.abc import Sequence

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.images import resize, to_grey

MAX_GROUP_SHARE = 0.25
"""No group of look-alikes may hold more of its class than this, or no fair split is left."""


def deal(groups: Array, labels: Array, shares: Sequence[float], rng: np.random.Generator) -> Array:
    """A part for each sample, so that groups stay whole and each class is split by `shares`."""
    _, group_of = np.unique(groups, return_inverse=True)
    contents = np.zeros((group_of.max() + 1, labels.max() + 1))
    np.add.at(contents, (group_of, labels), 1)
    wanted = np.outer(np.divide(shares, sum(shares)), np.maximum(contents.sum(axis=0), 1))
    order = rng.permutation(len(contents))
    # Groups too large to even out later go first; the rest stay in random order.
    bulk = (contents / wanted.min(axis=0)).max(axis=1)
    order = order[np.argsort(-np.where(bulk > 0.25, bulk, 0)[order], kind="stable")]
    filled = np.zeros_like(wanted)
    part_of = np.empty(len(contents), int)
    for group in order:
        part_of[group] = ((filled + 1e-6) / wanted @ contents[group]).argmin()
        filled[part_of[group]] += contents[group]
    return part_of[group_of]


def join_groups(*groupings: Array) -> Array:
    """Samples are together if any grouping puts them together, however indirectly."""
    count = len(groupings[0])
    numbered = (np.unique(one, return_index=True, return_inverse=True) for one in groupings)
    leaders = np.concatenate([firsts[group_of] for _, firsts, group_of in numbered])
    return _linked(np.tile(np.arange(count), len(groupings)), leaders, count)


def thumbnail(image: Image, side: int = 16) -> Array:
    """Zero mean and unit norm, so that the dot product of two is their correlation."""
    small = resize(to_grey(image), (side, side)).astype(np.float32)
    small -= small.mean()
    return small / max(float(np.linalg.norm(small)), 1e-6)


def look_alikes(thumbnails: Array, correlation: float) -> Array:
    """Groups among one class's thumbnails that correlate this well, as they are or mirrored.

    Where all the images of a class resemble each other, the bar is raised until it can be split.
    """
    count = len(thumbnails)
    first, second, likeness = _similar_pairs(thumbnails, correlation)
    for _ in range(10):
        kept = likeness >= correlation
        groups = _linked(first[kept], second[kept], count)
        if np.bincount(groups).max() <= max(MAX_GROUP_SHARE * count, 2):
            return groups
        correlation = (1 + correlation) / 2
    return np.arange(count)


def _linked(first: Array, second: Array, count: int) -> Array:
    """A group for each of `count` samples, in which these pairs are together."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _similar_pairs(thumbnails: Array, correlation: float) -> list[Array]:
    """Each sample's likest few, which are enough to link a group and keep the memory linear."""
    plain = thumbnails.reshape(len(thumbnails), -1)
    mirrored = thumbnails[:, :, ::-1].reshape(plain.shape)
    pairs = []
    for start in range(0, len(plain), 512):
        block, earlier = plain[start : start + 512], slice(start + 512)
        likeness = np.maximum(block @ plain[earlier].T, block @ mirrored[earlier].T)
        for row, values in enumerate(likeness, start):
            others = np.flatnonzero(values[: row + 1] >= correlation)
            others = others[np.argsort(values[others])[-64:]]
            pairs.append((np.full(len(others), row), others, values[others]))
    return [np.concatenate(column) for column in zip(*pairs, strict=True)]
