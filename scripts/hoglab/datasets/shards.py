"""Feature vectors on disk: a `.npy` of (fits, rows, width) for each run of rows.

Matrix 0 comes from the feature's fit on all training samples. A feature that learns from labels
has one more for each fold, from its fit without that fold.

Vectors are most of what a study leaves on disk, so a line of JSON after the array may say that
it holds bytes to multiply by a `step`, or that it is empty and joins the shards of other `parts`.
"""

import json
import os
import zlib
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.errors import InputError
from hoglab.parallel import progress

ROWS_AT_ONCE = 256


def write_shard(
    path: str, fits: Sequence[Callable[[Array], Array]], rows: Array, step: float | None = None
) -> None:
    """Each of the `fits` gives the vectors of some rows. They go to disk a batch at a time.

    With a `step`, every value must be that times a whole number from -127 to 127.
    """
    name, dtype = Path(path).parent.name, "|i1" if step else "<f4"
    shape = len(fits), len(rows), fits[0](np.zeros(1, int)).shape[1]
    with Path(path).open("wb") as file:
        header = {"descr": dtype, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        checksum = 0
        for fit in fits:
            for start in progress(range(0, len(rows), ROWS_AT_ONCE), "batch"):
                vectors = fit(rows[start : start + ROWS_AT_ONCE])
                if not np.isfinite(vectors).all():
                    raise InputError(
                        f"the feature {name} gave NaN or infinity. Check its settings and its data."
                    )
                stored = (np.rint(vectors / step) if step else vectors).astype(dtype).tobytes()
                checksum = zlib.crc32(stored, checksum)
                file.write(stored)
        file.write(json.dumps({"step": step or 1, "checksum": checksum}).encode())


def write_joined_shard(path: str, parts: Sequence[str], scales: Sequence[Array]) -> None:
    """Stands for these shards side by side. `scales` has each fit's factor for each part."""
    shards = [Shard(part) for part in parts]
    notes = {
        "parts": [os.path.relpath(part, Path(path).parent) for part in parts],
        "scales": np.array(scales).tolist(),
        # Snakemake reruns nothing that reads a small file whose content is unchanged.
        "checksum": [shard.notes["checksum"] for shard in shards],
    }
    with Path(path).open("wb") as file:
        np.save(file, np.empty((len(scales), shards[0].rows, 0), np.float32))
        file.write(json.dumps(notes).encode())


class Shard:
    def __init__(self, path: str | Path) -> None:
        self.path, values = path, np.load(path, mmap_mode="r")
        with Path(path).open("rb") as file:
            file.seek(values.offset + values.nbytes)
            self.notes: dict[str, Any] = json.load(file)
        self.parts = [Shard(Path(path).parent / part) for part in self.notes.get("parts", [])]
        self.fits, self.rows, width = values.shape
        self.width: int = width + sum(part.width for part in self.parts)

    def read(self, rows: Array, fit: int) -> Array:
        if self.parts:
            scaled = zip(self.parts, self.notes["scales"][fit % self.fits], strict=True)
            return np.hstack([part.read(rows, fit) * scale for part, scale in scaled])
        # Mapping afresh for each batch lets go of the pages already copied.
        values = np.load(self.path, mmap_mode="r")[fit % self.fits][rows]
        return values * np.float32(self.notes["step"])


class Shards:
    """All the shards of one feature, read as one float32 matrix."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.shards = [Shard(path) for path in paths]
        self.fits, self.width = self.shards[0].fits, self.shards[0].width
        self.starts = np.cumsum([0, *(shard.rows for shard in self.shards)])

    def matrix(self, fit: int = 0) -> Array:
        """A row for every sample. One shard of plain values is mapped and not copied."""
        first, *others = self.shards
        if not others and first.notes.get("step") == 1:
            return np.asarray(np.load(first.path, mmap_mode="c")[fit % self.fits])
        return self.read(np.arange(self.starts[-1]), fit)

    def read(self, rows: Array, fit: int = 0) -> Array:
        vectors = np.empty((len(rows), self.width), np.float32)
        for shard, start, stop in zip(self.shards, self.starts, self.starts[1:], strict=False):
            inside = np.flatnonzero((rows >= start) & (rows < stop))
            for batch in np.array_split(inside, len(inside) // ROWS_AT_ONCE + 1):
                vectors[batch] = shard.read(rows[batch] - start, fit)
        return vectors


def shards_by_feature(paths: Sequence[str]) -> list[Shards]:
    """Sort the shards of several features by the folders that they are in."""
    return [Shards(list(own)) for _, own in groupby(paths, lambda path: Path(path).parent)]


def take_rows(vectors: Array, rows: Array) -> Array:
    """Some ascending rows, without a copy if they are a run: these matrices can be gigabytes."""
    is_run = rows[-1] - rows[0] + 1 == len(rows)
    return vectors[rows[0] : rows[-1] + 1] if is_run else vectors[rows]
