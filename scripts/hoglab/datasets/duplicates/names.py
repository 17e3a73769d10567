"""What a file's name says about the photo that it was made from."""

import re
from pathlib import Path

_ROBOFLOW = re.compile(r"(.+?)(?:_(?:jpe?g|png|bmp|webp|tiff?))*\.rf\.[0-9a-z]+", re.IGNORECASE)
_EARLIER_EXPORT = re.compile(r"(?:_(?:jpe?g|png|bmp|webp|tiff?))+[-_.]rf[-_.][0-9a-f]{32}.*")
_GENERIC = re.compile(
    r"[^\W\d_]+"  # A single word, or a small number after a common one.
    r"|(?:images?|img|photo|picture|pic|frame|download|untitled|unnamed|file)?"
    r"[-_ (]*0*\d{0,3}[-_ )]*"
)


def original_name(path: Path) -> str:
    """NAME, if the file is called `NAME_jpg.rf.HASH.jpg`, as in a Roboflow export; else empty."""
    match = _ROBOFLOW.fullmatch(path.stem)
    return _EARLIER_EXPORT.sub("", match[1]).casefold() if match else ""


def is_generic(name: str) -> bool:
    """Whether unrelated photos are often called this, as with `image`, `download (2)` or `17`."""
    return bool(_GENERIC.fullmatch(name))
