"""Feature vectors on disk: a `.npy` of (views, rows, width) for each run of rows.

View 0 comes from the feature fitted on all training samples. A feature that learns from labels
has one more for each fold, from the feature fitted without that fold.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.errors import InputError
from hoglab.parallel import progress

ROWS_AT_ONCE = 256


def shard_rows(count: int, shard: int, shards: int) -> Array:
    return np.arange(count * shard // shards, count * (shard + 1) // shards)


def write_shard(path: str, views: Sequence[Callable[[Array], Array]], rows: Array) -> None:
    """Each view gives the vectors of some rows. They go to disk a batch at a time."""
    width = views[0](np.zeros(1, int)).shape[1]
    header = {"descr": "<f4", "fortran_order": False, "shape": (len(views), len(rows), width)}
    with Path(path).open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for view in views:
            for start in progress(range(0, len(rows), ROWS_AT_ONCE), Path(path).parent.name):
                vectors = view(rows[start : start + ROWS_AT_ONCE]).astype("<f4", copy=False)
                if not np.isfinite(vectors).all():
                    raise InputError(
                        f"the feature {Path(path).parent.name} gave NaN or infinity. "
                        "Check its settings and its data."
                    )
                file.write(vectors.tobytes())


class Shards:
    """All the shards of one feature, read as one matrix."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = list(paths)
        shapes = [np.load(path, mmap_mode="r").shape for path in paths]
        self.views, _, self.width = shapes[0]
        self.starts = np.cumsum([0, *(shape[1] for shape in shapes)])

    def view(self, view: int = 0) -> Array:
        """A row for every sample. One shard is mapped and not copied."""
        if len(self.paths) == 1:
            return np.asarray(np.load(self.paths[0], mmap_mode="c")[view % self.views])
        return self.read(np.arange(self.starts[-1]), view)

    def read(self, rows: Array, view: int = 0) -> Array:
        vectors = np.empty((len(rows), self.width), np.float32)
        for path, start, stop in zip(self.paths, self.starts, self.starts[1:], strict=False):
            inside = np.flatnonzero((rows >= start) & (rows < stop))
            # Mapping afresh for each batch lets go of the pages already copied.
            for batch in np.array_split(inside, len(inside) // ROWS_AT_ONCE + 1):
                shard = np.load(path, mmap_mode="r")[view % self.views]
                vectors[batch] = shard[rows[batch] - start]
        return vectors


def shards_by_feature(paths: Sequence[str]) -> list[Shards]:
    """Sort the shards of several features by the folders that they are in."""
    return [Shards(list(own)) for _, own in groupby(paths, lambda path: Path(path).parent)]


def take_rows(vectors: Array, rows: Array) -> Array:
    """Some ascending rows, without a copy if they are a run: these matrices can be gigabytes."""
    is_run = rows[-1] - rows[0] + 1 == len(rows)
    return vectors[rows[0] : rows[-1] + 1] if is_run else vectors[rows]
