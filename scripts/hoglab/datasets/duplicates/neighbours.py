"""Approximate nearest neighbours, in a forest of randomised k-d trees (Muja and Lowe 2009)."""

from collections.abc import Sequence

import cv2
import numpy as np

from hoglab.arrays import Array

_KD_TREES = {"algorithm": 1, "trees": 2}
_EFFORT = {"checks": 24}


class NeighbourIndex:
    """Holds some vectors of each image."""

    def __init__(self, vectors: Sequence[Array]) -> None:
        self.owners = np.repeat(np.arange(len(vectors)), [len(own) for own in vectors])
        """For each vector, the number of its image."""
        if len(self.owners):
            cv2.setRNGSeed(0)
            self._forest = cv2.flann_Index(np.concatenate(vectors, dtype=np.float32), _KD_TREES)

    def near(self, queries: Array, count: int, radius: float) -> tuple[Array, Array, Array]:
        """Up to `count` matches for each query, as parallel arrays: query, vector and distance."""
        count = min(count, len(self.owners))
        if not count or not len(queries):
            return np.empty(0, int), np.empty(0, int), np.empty(0)
        found, squares = self._forest.knnSearch(queries.astype(np.float32), count, params=_EFFORT)
        is_near = squares < radius**2
        return np.nonzero(is_near)[0], found[is_near], np.sqrt(squares[is_near])
