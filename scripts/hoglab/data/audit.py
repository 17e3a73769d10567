"""The check before the long work: every image is decoded once, and all faults are named at once."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoglab.data.images import read_image
from hoglab.errors import InputError
from hoglab.parallel import ordered_map, progress


@dataclass(frozen=True)
class ImageFacts:
    path: Path
    size: tuple[int, int]
    """Width and height."""
    digest: str
    """Of the decoded pixels, so it is the same for copies that differ in their metadata."""
    colour: bool


def inspect_images(paths: Sequence[Path]) -> list[ImageFacts]:
    """Facts for each path, in order, or one error that names every unreadable file."""
    results = list(progress(ordered_map(_inspect, paths), "checking images", len(paths)))
    if faults := [result for result in results if isinstance(result, str)]:
        heading = f"{len(faults)} of {len(paths)} images cannot be read:"
        raise InputError("\n  ".join([heading, *faults]))
    return [result for result in results if isinstance(result, ImageFacts)]


def _inspect(path: Path) -> ImageFacts | str:
    try:
        image = read_image(path)
    except InputError as error:
        return str(error)
    digest = hashlib.sha256(repr(image.shape).encode())
    digest.update(image.data)
    size = image.shape[1], image.shape[0]
    return ImageFacts(path, size, digest.hexdigest()[:32], colour=image.ndim == 3)
