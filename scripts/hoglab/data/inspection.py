"""The check before the long work: every image is decoded once, and all faults are named at once."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.formats.image_files import read_pixels
from hoglab.data.images import file_as_image, resize, to_grey, without_alpha
from hoglab.data.pixel_range import PixelRange, extent_of
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, progress

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class ImageFacts:
    path: Path
    size: tuple[int, int]
    """Width and height."""
    digest: str
    """Of the decoded pixels, so it is the same for copies that differ in their metadata."""
    colour: bool
    extent: PixelRange | None
    """Of its values, if it is deeper than 8 bits."""
    thumbnail: Image = field(compare=False, repr=False)
    """16x16 and grey."""


def inspect_images(paths: Sequence[Path]) -> list[ImageFacts]:
    """Facts for each path, in order, or one error that names every unreadable file."""
    return [facts for facts, _ in inspect_each(paths, lambda path, image: None)]


def inspect_each(
    paths: Sequence[Path], keep: Callable[[Path, Image], Kept]
) -> Iterator[tuple[ImageFacts, Kept]]:
    """As a stream, with what `keep` makes of each image on the thread that decoded it.

    Nothing more is given after a fault, but the rest is still checked, for the error at the end.
    """
    faults: list[str] = []

    def inspect(path: Path) -> tuple[ImageFacts, Kept] | str:
        try:
            pixels = read_pixels(path)
            image = file_as_image(path, pixels, None)
            return _facts(path, pixels, image), keep(path, image)
        except InputError as error:
            return str(error)

    for result in progress(ordered_map(inspect, paths), "checking images", len(paths)):
        if isinstance(result, str):
            faults.append(result)
        elif not faults:
            yield result
    if faults:
        heading = f"{len(faults)} of {len(paths)} images cannot be read:"
        raise InputError("\n  ".join([heading, *faults]))


def _facts(path: Path, pixels: Array, image: Image) -> ImageFacts:
    extent = None if pixels.dtype == np.uint8 else extent_of(without_alpha(pixels))
    digest = hashlib.sha256(repr(image.shape).encode())
    # In their own ranges, deep images that differ only in level would be the same.
    digest.update(image.data if extent is None else pixels.tobytes())
    size = image.shape[1], image.shape[0]
    thumbnail = resize(to_grey(image), (16, 16))
    return ImageFacts(path, size, digest.hexdigest()[:32], image.ndim == 3, extent, thumbnail)
