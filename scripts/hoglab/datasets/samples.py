"""The samples of a classify study: their pixels, their labels and what each one is for."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.images import read_image
from hoglab.data.pixel_range import PixelRange, as_range
from hoglab.data.samples import ImageFiles, limit_size
from hoglab.datasets.augmentation import distort
from hoglab.datasets.folds import Folds
from hoglab.datasets.shrunk_photos import ShrunkPhotos

IN_ITS_FILE = -1
"""The offset of an image that is quick to decode again, and so is not stored."""
SHRUNK = -2
"""That of a large photo, which `ShrunkPhotos` gives."""
_COLUMNS = ("sources", "places", "windows", "distortions")
_NOTES = ("max_side", "may_mirror", "pixel_layout", "pixel_range")


class StoredImages(ImageFiles):
    """Some of a study's samples, as images."""

    def __init__(self, samples: "Samples", rows: Array) -> None:
        super().__init__(samples.sources[rows].tolist())
        self.samples, self.rows = samples, rows

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return StoredImages(self.samples, self.rows[index])
        return self.samples.image(self.rows[index])


@dataclass
class Samples:
    """The training and validation samples, or the test samples. Arrays have a row for each."""

    folds: Folds
    sources: Array
    """The file that each sample came from."""
    places: Array
    """(N, 4): offset, height, width and channels in `pixel_file`. No height means no image."""
    windows: Array
    """(N, 4): the box that a crop was cut from its photo at, or zeros."""
    distortions: Array
    """The seed that makes a distorted copy of the image, or 0."""
    pixel_file: Path
    max_side: int | None = None
    pixel_range: PixelRange | None = None
    may_mirror: bool = True
    tables: dict[str, Array] = field(default_factory=dict)
    """Precomputed vectors, by feature name."""
    pixel_layout: dict[str, Any] | None = None
    """The source's `pixels`: which of the tables came as images, and how they were flattened."""

    @property
    def has_images(self) -> bool:
        return bool(self.places[:, 1].all())

    def image(self, row: int) -> Image:
        offset, height, width, channels = self.places[row]
        if offset == IN_ITS_FILE:
            image = limit_size(read_image(self.sources[row], self.pixel_range), self.max_side)
        elif offset == SHRUNK:
            shrunk = ShrunkPhotos(self.pixel_file.parent, self.max_side, self.pixel_range)
            image = shrunk.read(str(self.sources[row]))
        else:
            shape = (height, width) if channels == 1 else (height, width, channels)
            image = self._pixels[offset : offset + height * width * channels].reshape(shape)
        seed = self.distortions[row]
        return distort(image, seed, self.may_mirror) if seed else image

    def images(self, rows: Array) -> StoredImages:
        return StoredImages(self, rows)

    @cached_property
    def _pixels(self) -> Array:
        return np.asarray(np.memmap(self.pixel_file, mode="c"))

    def save(self, folder: Path) -> None:
        """The pixels stay where they are."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folds.save(folder)
        np.savez(folder / "columns.npz", **{name: getattr(self, name) for name in _COLUMNS})
        np.savez(folder / "tables.npz", *self.tables.values())
        notes = {name: getattr(self, name) for name in _NOTES}
        notes |= {
            "tables": list(self.tables),
            "pixel_file": os.path.relpath(self.pixel_file, folder),
        }
        (folder / "notes.json").write_text(json.dumps(notes))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        folder = Path(folder)
        notes = json.loads((folder / "notes.json").read_text())
        notes["pixel_file"] = folder / notes["pixel_file"]
        notes["pixel_range"] = as_range(notes["pixel_range"])
        with np.load(folder / "columns.npz") as columns, np.load(folder / "tables.npz") as tables:
            notes["tables"] = dict(zip(notes["tables"], tables.values(), strict=True))
            return cls(folds=Folds.load(folder), **columns, **notes)


def image_settings(folder: str | Path) -> dict[str, Any]:
    """What a model must know to read new images as the samples in this folder were read."""
    notes = json.loads((Path(folder) / "notes.json").read_text())
    return {"max_side": notes["max_side"], "pixel_range": as_range(notes["pixel_range"])}
