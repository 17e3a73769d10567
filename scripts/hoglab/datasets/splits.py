"""The one splitter, for test sets, validation sets and folds.

A group's side follows from its name alone, so it holds still when other samples come and go. Only
where that leaves a class badly shared out are the groups nearest to a border moved across it.
"""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from hoglab.arrays import Array
from hoglab.datasets.groups import by_group, find_copies
from hoglab.datasets.items import Item

GAP = -1
"""The part of the frames that lie between two parts of a clip, and go unused."""
GAP_FRAMES = 5
LONG_CLIP_SHARE, LONG_CLIP_FRAMES = 0.4, 10
"""A clip of more than this share of the items, and of this many, has to be cut."""
TOLERANCE, CLASS_TOLERANCE = 0.3, 0.5
"""By what fraction a part may miss its share of all items, and its share of one class."""
BLOCK = 20


def split(items: Sequence[Item], shares: Sequence[float], seed: str, match_copies: bool) -> Array:
    """For each item, the index of its part, or `GAP`. `shares` add up to 1."""
    part_of: dict[Item, int] = {}
    whole = []
    for group in by_group(items):
        if _is_long_clip(group, len(items)) and (cut := _cut(group, shares, match_copies)):
            part_of |= cut
        else:
            whole.append(group)
    if whole:
        positions = np.array([position(_name_of(group), seed) for group in whole])
        for group, part in zip(whole, _Dealer(whole, positions, shares).deal(), strict=True):
            part_of |= dict.fromkeys(group, part)
    return np.array([part_of[item] for item in items], int)


def position(name: str, seed: str) -> float:
    """A number from 0 to 1 that looks random, and depends on nothing but the arguments.

    Each `BLOCK` consecutively numbered names are spread evenly, which keeps shares exact.
    """
    numbered = re.search(r"(?<!\d)(\d{1,18})(\D*)$", name)
    if not numbered:
        return _hash(seed, name)
    block, place = divmod(int(numbered[1]), BLOCK)
    ranks = _shuffled(f"{seed} {name[: numbered.start()]} {numbered[2]} {block}")
    return (ranks[place] + _hash(seed, name)) / BLOCK


@lru_cache(4096)
def _shuffled(key: str) -> list[int]:
    return sorted(range(BLOCK), key=lambda rank: _hash(key, str(rank)))


def _hash(*words: str) -> float:
    return int.from_bytes(hashlib.sha256(os.fsencode("\0".join(words))).digest()[:6]) / 2**48


def _name_of(group: list[Item]) -> str:
    """The user's name for it, or else its shortest, since a copy's is usually the longer."""
    names = [item.given_group for item in group if item.given_group]
    return min(names or [item.name for item in group], key=lambda name: (len(name), name))


def _is_long_clip(group: list[Item], total: int) -> bool:
    """Frames that all carry one label are never cut: a model would only recognise the clip."""
    is_long = len(group) >= LONG_CLIP_FRAMES and len(group) > LONG_CLIP_SHARE * total
    return is_long and all(item.has_boxes and not item.given_group for item in group)


def _cut(frames: list[Item], shares: Sequence[float], match_copies: bool) -> dict[Item, int]:
    """A stretch for each part, with gaps between them. Nothing if the frames differ too little."""
    ends = np.round(np.cumsum([0, *shares]) * len(frames)).astype(int)
    part_of, stretches = dict.fromkeys(frames, GAP), []
    for start, end in pairwise(ends):
        stretch = frames[start:end]
        if later := frames[end:]:
            copies = find_copies(stretch, later, match_copies)
            stretch = [frame for frame in stretch if frame not in copies]
            stretch = stretch[: len(stretch) - min(GAP_FRAMES, len(stretch) // 4)]
        if 3 * len(stretch) <= end - start:
            return {}
        stretches.append(stretch)
    for part, stretch in enumerate(stretches):
        for frame in stretch:
            part_of[frame], frame.group = part, stretch[0].source
    return part_of


class _Dealer:
    """Keeps tallies for each part: of all items, and of each class's items and groups."""

    def __init__(self, groups: list[list[Item]], positions: Array, shares: Sequence[float]) -> None:
        tallies = {("items", ""): 0}
        self.contents = []
        for group in groups:
            counts = Counter(("class items", name) for item in group for name in item.classes)
            counts.update([("class groups", name) for _, name in counts])
            counts["items", ""] = len(group)
            columns = [tallies.setdefault(key, len(tallies)) for key in counts]
            self.contents.append((columns, np.array(list(counts.values()))))
        self.totals = np.zeros(len(tallies))
        for columns, amounts in self.contents:
            self.totals[columns] += amounts

        self.shares = np.asarray(shares)
        self.wanted = np.outer(shares, self.totals)
        slack = self.wanted * np.r_[TOLERANCE, [CLASS_TOLERANCE] * (len(tallies) - 1)]
        slack = np.maximum(slack, np.sqrt(self.wanted))  # Small counts vary more by chance.
        self.low = np.maximum(np.minimum(np.ceil(self.wanted - slack), self.wanted // 1), 1)
        self.high = np.maximum(np.floor(self.wanted + slack), np.ceil(self.wanted))
        borders = np.cumsum([0, *shares])
        at = positions[:, None]
        self.distances = np.maximum(borders[:-1] - at, at - borders[1:])
        """From each group to each part's stretch of positions; negative inside it."""

    def deal(self) -> Array:
        self.parts, self.filled = self.distances.argmin(axis=1), np.zeros_like(self.wanted)
        for group, (columns, counts) in enumerate(self.contents):
            part = self.parts[group]
            would_fill_it = (counts > np.maximum(self.wanted[part, columns], 1)).any()
            if would_fill_it and self.shares[part] < self.shares.max():
                self.parts[group] = self.shares.argmax()
            self.filled[self.parts[group], columns] += counts
        while self._improve():
            pass
        return self.parts

    def _improve(self) -> bool:
        """Make each move that helps, the shortest first. Says whether there was one."""
        is_off = ((self.filled < self.low) | (self.filled > self.high)).any(axis=0)
        groups = [at for at, (columns, _) in enumerate(self.contents) if is_off[columns].any()]
        order = np.argsort(self.distances[groups], axis=None, kind="stable")
        rows, targets = np.divmod(order, len(self.shares))
        moved = [self._move(groups[row], target) for row, target in zip(rows, targets, strict=True)]
        return any(moved)

    def _move(self, group: int, target: int) -> bool:
        (columns, counts), source = self.contents[group], self.parts[group]
        if source == target:
            return False
        cells = np.array([[source], [target]]), columns
        after = self.filled[cells] + [-counts, counts]
        if self._cost(after, cells) > self._cost(self.filled[cells], cells) - 1e-9:
            return False
        self.filled[cells], self.parts[group] = after, target
        return True

    def _cost(self, filled: Array, cells: tuple[Array, list[int]]) -> float:
        """A class that is missing from a part is worst, and more so from a larger part."""
        parts, columns = cells
        outside = np.abs(filled - np.clip(filled, self.low[cells], self.high[cells]))
        missing = (filled == 0) * (10 + 10 * self.shares[parts])
        return float((outside / self.totals[columns] + missing).sum())
