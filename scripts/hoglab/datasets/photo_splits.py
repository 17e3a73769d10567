"""Holding photos out, so that neighbouring frames of a clip stay on one side."""

import math

import numpy as np

from hoglab.arrays import Array
from hoglab.datasets.splits import join_groups, look_alikes

ALIKE = 0.85
"""Consecutive files whose thumbnails correlate this well are taken for frames of one clip."""
TWINS = 0.97
"""The same for any two files."""
GAP = 5
"""Where a clip must be cut, up to this many frames on each side of the held-out ones are unused."""


def clips_of(thumbnails: Array) -> Array:
    """A number for each image, shared by consecutive ones that look alike and by near twins."""
    likeness = (thumbnails[1:] * thumbnails[:-1]).sum(axis=(1, 2))
    runs = np.r_[0, np.cumsum(likeness < ALIKE)]
    return join_groups(runs, look_alikes(thumbnails, TWINS))


def hold_out(
    clips: Array, objects: Array, pinned: Array, share: float, random: np.random.Generator
) -> tuple[Array, Array]:
    """Masks of the images to keep and to hold out. Those in neither lie between the two.

    Whole clips are drawn until they hold `share` of the images and of the `objects` (a count for
    each image). A clip longer than that is cut into stretches, and its ends are drawn first, since
    they cost one gap and not two. `pinned` images are always kept.
    """
    wanted = math.ceil(share * len(clips))
    order = np.argsort(clips, kind="stable")
    whole = np.split(order, np.flatnonzero(np.diff(clips[order])) + 1)
    cut = [np.array_split(clip, max(1, round(len(clip) / wanted))) for clip in whole]
    stretches = [stretch for clip in cut for stretch in clip]
    is_inner = [0 < place < len(clip) - 1 for clip in cut for place in range(len(clip))]
    held = np.zeros(len(clips), bool)
    images = found = 0
    total = objects.sum()
    for index in sorted(random.permutation(len(stretches)), key=is_inner.__getitem__):
        stretch = stretches[index]
        inside = objects[stretch].sum()
        needed = images + len(stretch) / 2 < wanted or (found < share * total / 2 and inside > 0)
        leaves_enough = found + inside <= total * (1 + share) / 2
        if needed and leaves_enough and not pinned[stretch].any():
            held[stretch], images, found = True, images + len(stretch), found + inside
    near = held.copy()
    for step in range(1, min(GAP, wanted // 2) + 1):
        same_clip = clips[step:] == clips[:-step]
        near[step:] |= held[:-step] & same_clip
        near[:-step] |= held[step:] & same_clip
    return ~near, held
