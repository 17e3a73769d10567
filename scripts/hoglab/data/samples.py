"""What a feature is given: image files that are decoded on access, or precomputed vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from hoglab.arrays import Array, Image
from hoglab.data.images import as_image, read_image, resize
from hoglab.data.pixel_range import PixelRange
from hoglab.errors import InputError


def limit_size(image: Image, max_side: int | None) -> Image:
    height, width = image.shape[:2]
    if max_side is None or max(height, width) <= max_side:
        return image
    shrink = max_side / max(height, width)
    return resize(image, (max(1, round(width * shrink)), max(1, round(height * shrink))))


@dataclass
class ImageFiles(Sequence[Any]):
    """Images that are decoded when asked for."""

    paths: Sequence[Any]
    max_side: int | None = None
    pixel_range: PixelRange | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, paths=self.paths[index])
        return limit_size(read_image(self.paths[index], self.pixel_range), self.max_side)


@dataclass
class DecodedFiles(ImageFiles):
    """A batch of files that several features describe, each decoded only once."""

    images: Sequence[Image] = ()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, paths=self.paths[index], images=self.images[index])
        return self.images[index]


@dataclass
class GivenImages(Sequence[Any]):
    """A user's arrays, Pillow images and paths, each made an `Image` when asked for."""

    given: list[Any]

    def __len__(self) -> int:
        return len(self.given)

    def __getitem__(self, index: Any) -> Any:
        item = self.given[index]
        if isinstance(index, slice):
            return GivenImages(item)
        return read_image(item) if isinstance(item, str | Path) else as_image(item)


@dataclass
class VectorRows(Sequence[Any]):
    """New samples for a model on precomputed vectors: a matrix for each of its features."""

    tables: dict[str, Array]

    def __len__(self) -> int:
        return len(next(iter(self.tables.values())))

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            raise InputError(
                "this model joins precomputed vectors with a feature of the pixels, and cannot "
                "be given both. Use one of the study's other models."
            )
        return VectorRows({name: matrix[index] for name, matrix in self.tables.items()})


def as_samples(given: Any) -> Sequence[Any]:
    """What a feature reads, from any collection of images or paths."""
    if isinstance(given, ImageFiles | GivenImages | VectorRows):
        return given
    shape: tuple[int, ...] = getattr(given, "shape", ())
    is_one_array = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    if is_one_array or isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError("Give a list of images or paths. Put a single one in a list.")
    items = list(given)
    # Files keep their paths, as some features read what lies beside them.
    are_files = all(isinstance(item, str | Path) for item in items)
    return ImageFiles(items) if are_files else GivenImages(items)
