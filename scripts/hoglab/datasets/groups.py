"""Which items must stay together: copies, frames of one clip, and the user's own groups."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.data.text import name_key
from hoglab.datasets.duplicates import PAN_OVERLAP, copies_between, copies_within
from hoglab.datasets.items import Item

Pairs = list[tuple[Item, Item]]

NEXT_FRAME_CORRELATION = 0.85
NEXT_FRAME_SHARE = 0.3
"""A clip's next frame differs by less than this share of what distant images do."""
MIN_CLIP_FRAMES = 5
MAX_LOOK_ALIKE_SHARE = 0.25
"""Of a class. More look-alikes than this in one group only show what the class looks like."""
LOOK_ALIKE_REACH = 8192
"""How far back in the list look-alikes are sought, which keeps the work linear."""


def assign_groups(items: Sequence[Item], near_duplicates: float | None) -> None:
    """Set each item's `group`. Without `near_duplicates`, images are compared only for equality."""
    pairs = _sharing(items, lambda item: item.digest) + _sharing(items, lambda item: item.clip)
    if near_duplicates:
        signed = [item for item in items if item.signature]
        pairs += [(signed[a], signed[b]) for a, b in copies_within(_signatures(signed))]
        pictured = [item for item in items if item.thumbnail is not None]
        for of_class in _partition(pictured, lambda item: item.has_boxes or str(item.classes)):
            pairs += _runs_of_frames(of_class)
        pairs += _clip_folders(items, pairs)
        for patches in _partition((i for i in pictured if i.is_patch), lambda i: str(i.classes)):
            pairs += _look_alikes(patches, near_duplicates)
    pairs += _sharing(items, lambda item: item.given_group and name_key(item.given_group))
    for members in _connected(items, pairs):
        name = next(filter(None, (item.given_group for item in members)), members[0].source)
        for item in members:
            item.group = name


def by_group(items: Iterable[Item]) -> list[list[Item]]:
    return _partition(items, lambda item: item.group)


def find_copies(
    items: Sequence[Item], others: Sequence[Item], match_copies: bool, overlap: float = PAN_OVERLAP
) -> dict[Item, Item]:
    """For each item that is identical to one of `others`, or else a copy of one, that one."""
    by_digest = {other.digest: other for other in others}
    found = {item: by_digest[item.digest] for item in items if item.digest in by_digest}
    ours = [item for item in items if item.signature and item not in found]
    theirs = [other for other in others if other.signature]
    if match_copies and ours and theirs:
        pairs = copies_between(_signatures(ours), _signatures(theirs), overlap)
        found |= {ours[own]: theirs[other] for own, other in pairs}
    return {item: found[item] for item in items if item in found}


def _signatures(items: Iterable[Item]) -> list:
    return [item.signature for item in items]


def _partition(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    parts = defaultdict(list)
    for item in items:
        parts[key(item)].append(item)
    return list(parts.values())


def _sharing(items: Iterable[Item], key: Callable[[Item], str | None]) -> Pairs:
    """Links between the items that have a key, and the same one."""
    return [pair for part in _partition(filter(key, items), key) for pair in pairwise(part)]


def _connected(items: Sequence[Item], pairs: Pairs) -> list[list[Item]]:
    from scipy.cluster.hierarchy import DisjointSet

    sets = DisjointSet(items)
    for pair in pairs:
        sets.merge(*pair)
    return _partition(items, sets.__getitem__)


def _unit_thumbnails(items: Sequence[Item]) -> Array:
    """Of zero mean and unit norm, so that the dot product of two is their correlation."""
    thumbnails = np.array([item.thumbnail for item in items], np.float32)
    thumbnails -= thumbnails.mean(axis=(1, 2), keepdims=True)
    return thumbnails / np.maximum(np.linalg.norm(thumbnails, axis=(1, 2), keepdims=True), 1e-6)


def _runs_of_frames(items: list[Item]) -> Pairs:
    """Links along runs of files that change little from one to the next, as a video's frames do.

    Unrelated photos from a fixed camera are as alike far apart as side by side, and make no run.
    """
    thumbnails = _unit_thumbnails(items)
    step, far = (
        1 - (thumbnails * np.roll(thumbnails, -shift, axis=0)).sum(axis=(1, 2))
        for shift in (1, len(items) // 2)
    )
    limit = min(1 - NEXT_FRAME_CORRELATION, NEXT_FRAME_SHARE * np.median(far))
    links = zip(step < limit, pairwise(items), strict=False)
    runs = ([pair for _, pair in run] for alike, run in groupby(links, itemgetter(0)) if alike)
    return [pair for run in runs if len(run) + 1 >= MIN_CLIP_FRAMES for pair in run]


def _clip_folders(items: Sequence[Item], pairs: Pairs) -> Pairs:
    """A subfolder that mostly holds linked frames is one clip, even where the links break."""
    in_clips = {i for one in _connected(items, pairs) if len(one) >= MIN_CLIP_FRAMES for i in one}
    nested = (item for item in items if "/" in item.name)
    links: Pairs = []
    for siblings in _partition(nested, lambda item: Path(item.source).parents[1]):
        folders = _partition(siblings, lambda item: Path(item.source).parent)
        for folder in folders if len(folders) > 1 else []:
            if 2 * len(in_clips.intersection(folder)) > len(folder):
                links += pairwise(folder)
    return links


def _look_alikes(patches: list[Item], correlation: float) -> Pairs:
    """Patches of one class whose thumbnails correlate this well, as they are or mirrored.

    They are too small to align, so this stands in for the search for turned and cropped copies.
    """
    thumbnails = _unit_thumbnails(patches)
    plain = thumbnails.reshape(len(patches), -1)
    mirrored = thumbnails[:, :, ::-1].reshape(plain.shape)
    links = []
    for start in range(0, len(plain), 512):
        first = max(start - LOOK_ALIKE_REACH, 0)
        block, earlier = plain[start : start + 512], slice(first, start + 512)
        likeness = np.maximum(block @ plain[earlier].T, block @ mirrored[earlier].T)
        for row, values in enumerate(likeness, start):
            others = np.flatnonzero(values[: row - first] >= correlation)
            likest = others[np.argsort(values[others])[-8:]]
            links += [(values[at], (patches[row], patches[first + at])) for at in likest]
    for _ in range(10):
        pairs = [pair for value, pair in links if value >= correlation]
        if max(map(len, _connected(patches, pairs))) <= max(MAX_LOOK_ALIKE_SHARE * len(patches), 2):
            return pairs
        correlation = (1 + correlation) / 2
    return []
