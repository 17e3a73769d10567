"""Comparing each image with a few likely candidates, so that the work grows about linearly."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hoglab.arrays import Array
from hoglab.datasets.duplicates.comparison import PAN_OVERLAP, are_copies
from hoglab.datasets.duplicates.neighbours import NeighbourIndex
from hoglab.datasets.duplicates.signature import Signature
from hoglab.parallel import ordered_map, progress

INDEXED_KEYPOINTS = 24
"""The strongest of each image. All are looked up."""
NEIGHBOURS = 12
"""Looked up for each keypoint and each layout."""
PATIENCE = 3
"""A list of candidates is given up after this many that are no copies."""


def copies_within(signatures: Sequence[Signature]) -> Array:
    """(N, 2): pairs of copies, the smaller index first, just enough of them to link each group.

    Frames of a clip should be in order, since neighbours in the list are always compared.
    """
    from scipy.cluster.hierarchy import DisjointSet

    groups = DisjointSet(range(len(signatures)))
    pairs, different = [], set()
    proposals = ordered_map(_Candidates(signatures).of, signatures)
    for index, lists in enumerate(progress(proposals, "finding copies", len(signatures))):
        for candidates in [range(max(index - 1, 0), index), *lists]:
            failures = 0
            for other in candidates:
                pair = min(index, other), max(index, other)
                if failures == PATIENCE or groups.connected(*pair):
                    continue
                if pair not in different and are_copies(signatures[index], signatures[other]):
                    groups.merge(*pair)
                    pairs.append(pair)
                else:
                    different.add(pair)
                    failures += 1
    return np.array(sorted(pairs), int).reshape(-1, 2)


def copies_between(
    first: Sequence[Signature], second: Sequence[Signature], min_overlap: float = PAN_OVERLAP
) -> Array:
    """(N, 2): indices into `first` and `second`. Each image that has a copy is in some pair."""
    pairs = {*_one_copy_each(first, second, min_overlap)}
    pairs |= {(own, other) for other, own in _one_copy_each(second, first, min_overlap)}
    return np.array(sorted(pairs), int).reshape(-1, 2)


def _one_copy_each(
    queries: Sequence[Signature], others: Sequence[Signature], min_overlap: float
) -> Iterator[tuple[int, int]]:
    candidates = _Candidates(others)

    def find_copy(query: Signature) -> int | None:
        likely = dict.fromkeys(other for one in candidates.of(query) for other in one[:PATIENCE])
        copies = (other for other in likely if are_copies(query, others[other], min_overlap))
        return next(copies, None)

    found = progress(ordered_map(find_copy, queries), "finding copies", len(queries))
    return ((index, other) for index, other in enumerate(found) if other is not None)


class _Candidates:
    def __init__(self, signatures: Sequence[Signature]) -> None:
        strongest = [one.keypoints.descriptors[:INDEXED_KEYPOINTS] for one in signatures]
        self._keypoints = NeighbourIndex(strongest)
        self._layouts = NeighbourIndex([one.layout[None] for one in signatures])
        self._named: dict[str, list[int]] = defaultdict(list)
        for index, signature in enumerate(signatures):
            if signature.name:
                self._named[signature.name].append(index)

    def of(self, signature: Signature) -> list[list[int]]:
        """Three lists, each with the likeliest first: by name, by layout and by keypoints."""
        by_name = self._named.get(signature.name, [])[:NEIGHBOURS]
        _, by_layout, _ = self._layouts.near(signature.layout[None], NEIGHBOURS, radius=0.12)
        return [by_name, by_layout.tolist(), self._by_keypoints(signature)]

    def _by_keypoints(self, signature: Signature) -> list[int]:
        """Each keypoint votes for the images that have its like, the more so the nearer."""
        radius = 32
        descriptors = signature.keypoints.descriptors
        queries, found, distances = self._keypoints.near(descriptors, NEIGHBOURS, radius)
        owners = self._keypoints.owners[found]
        _, once = np.unique(owners * len(descriptors) + queries, return_index=True)
        images, image_of = np.unique(owners[once], return_inverse=True)
        votes = np.bincount(image_of, 1 - distances[once] / radius)
        ranked = np.argsort(-votes, kind="stable")[:NEIGHBOURS]
        return images[ranked[votes[ranked] > 0.8]].tolist()
