"""What a feature is given: image files that are decoded on access, or precomputed vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hoglab.arrays import Array, Image
from hoglab.data.images import read_image, resize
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

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, paths=self.paths[index])
        return limit_size(read_image(self.paths[index]), self.max_side)


@dataclass
class DecodedFiles(ImageFiles):
    """A batch of files that several features describe, each decoded only once."""

    images: Sequence[Image] = ()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return replace(self, paths=self.paths[index], images=self.images[index])
        return self.images[index]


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
