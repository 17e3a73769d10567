"""The samples of a classify study: their pixels, their labels and what each one is for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.samples import ImageFiles
from hoglab.datasets.augmentation import distort
from hoglab.datasets.folds import Folds

PIXELS_FILE = "pixels.bin"


class StoredImages(ImageFiles):
    """Some of a study's samples, from the pixels that it decoded once."""

    def __init__(self, samples: "Samples", rows: Array) -> None:
        super().__init__(samples.sources[rows].tolist())
        self.samples, self.rows = samples, rows

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return StoredImages(self.samples, self.rows[index])
        return self.samples.image(self.rows[index])


@dataclass
class Samples:
    """Every array has a row for each sample, training and test alike; `folds` tells them apart."""

    folds: Folds
    sources: Array
    """The file that each sample came from."""
    places: Array
    """(N, 4): offset, height, width and channels in `pixels`. No height means no image."""
    distortions: Array
    """The seed that makes a distorted copy of the stored image, or 0."""
    pixels: Array
    may_mirror: bool = True
    tables: dict[str, Array] = field(default_factory=dict)
    """Precomputed vectors, by feature name."""
    pixel_layout: dict[str, Any] | None = None
    """The source's `pixels`: which of the tables came as images, and how they were flattened."""
    audit: dict[str, Any] = field(default_factory=dict)

    @property
    def has_images(self) -> bool:
        return bool(self.places[:, 1].all())

    def image(self, row: int) -> Image:
        image = stored_image(self.pixels, self.places[row])
        seed = self.distortions[row]
        return distort(image, seed, self.may_mirror) if seed else image

    def images(self, rows: Array) -> StoredImages:
        return StoredImages(self, rows)

    def save(self, folder: Path) -> None:
        """The pixels are in the folder already."""
        self.folds.save(folder)
        columns = {name: getattr(self, name) for name in ("sources", "places", "distortions")}
        np.savez(folder / "columns.npz", **columns)
        np.savez(folder / "tables.npz", *self.tables.values())
        notes = {name: getattr(self, name) for name in ("may_mirror", "pixel_layout", "audit")}
        (folder / "notes.json").write_text(json.dumps(notes | {"tables": list(self.tables)}))

    @classmethod
    def load(cls, folder: str | Path) -> "Samples":
        folder = Path(folder)
        notes = json.loads((folder / "notes.json").read_text())
        with np.load(folder / "columns.npz") as columns, np.load(folder / "tables.npz") as tables:
            notes["tables"] = dict(zip(notes["tables"], tables.values(), strict=True))
            return cls(folds=Folds.load(folder), pixels=map_pixels(folder), **columns, **notes)


def map_pixels(folder: Path) -> Array:
    file = folder / PIXELS_FILE
    return np.asarray(np.memmap(file, mode="c")) if file.stat().st_size else np.empty(0, np.uint8)


def stored_image(pixels: Array, place: Array | Sequence[int]) -> Image:
    offset, height, width, channels = place
    shape = (height, width) if channels == 1 else (height, width, channels)
    return pixels[offset : offset + height * width * channels].reshape(shape)
