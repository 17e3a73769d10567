"""Tying a training crop to the photo that it was cut from, which then cannot judge a model.

Exported false alarms carry their photo in their names. Other crops are found by their pixels.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from hoglab.arrays import Image
from hoglab.data.images import read_image
from hoglab.datasets.duplicates import crop_sources
from hoglab.datasets.items import Item

MAX_EXPORTED_SIDE = 256
"""Of a false alarm's crop, in pixels."""
_CROP = re.compile(r"\d+-from-.*-([0-9a-f]{8})")


def crop_origins(
    crops: Sequence[Item], photos: Sequence[Item], by_pixels: bool
) -> list[tuple[Item, Item]]:
    """Pairs of a crop and a photo that it was cut from."""
    tags = {crop: source_tag(Path(crop.source)) for crop in crops}
    tagged = {tag_of(Path(photo.source)): photo for photo in photos} if any(tags.values()) else {}
    pairs = [(crop, tagged[tag]) for crop, tag in tags.items() if tag in tagged]
    unnamed = [crop for crop, tag in tags.items() if tag not in tagged]
    if by_pixels and unnamed and photos:
        found = crop_sources(_read(unnamed), _read(photos), [photo.boxes for photo in photos])
        pairs += [(unnamed[crop], photos[photo]) for crop, photo in found]
    return pairs


def _read(items: Sequence[Item]) -> Iterator[Image]:
    return (read_image(item.source) for item in items)


def tag_of(path: Path) -> str:
    """Of the file's bytes, since photos in different folders often share a name."""
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]


def derived_name(number: int, source: Path) -> str:
    """For an image made from `source`. If that is a derived image itself, its tag is handed on."""
    origin = source.stem.partition("-from-")[2] if source_tag(source) else None
    return f"{number:03}-from-{origin or f'{source.stem[:100]}-{tag_of(source)}'}.png"


def source_tag(path: Path) -> str | None:
    """The tag in a derived image's name; None for any other image."""
    match = _CROP.fullmatch(path.stem)
    return match[1] if match else None
