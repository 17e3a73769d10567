"""Names that tie an exported false alarm to its photo, which then can no longer judge a model."""

import hashlib
import re
from pathlib import Path

_CROP = re.compile(r"\d+-from-.*-([0-9a-f]{8})")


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
