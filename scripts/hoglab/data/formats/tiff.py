"""TIFF files from microscopes, satellites and scripts, which Pillow refuses or reads in part."""

from typing import Any, BinaryIO

import cv2
import numpy as np

from hoglab.arrays import Array

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_GREY, _RGB = 1, 2
_ALPHA = {1, 2}
"""Values of the tag ExtraSamples."""


class BandsError(Exception):
    """The bands of an image are neither grey nor colour."""


def page_beyond_pillow(stream: BinaryIO) -> Any:
    """The first page as tifffile sees it, or None if Pillow reads it well."""
    import tifffile

    page = tifffile.TiffFile(stream, name="image").pages.first
    bands, has_alpha = page.samplesperpixel, bool(_ALPHA.intersection(page.extrasamples))
    if page.photometric not in (_GREY, _RGB):
        return None
    if bands > 4 or (page.photometric == _GREY and bands - has_alpha not in (1, 3)):
        raise BandsError(f"has {bands} bands. Save one band as grey, or three as RGB.")
    if page.photometric == _RGB or (bands == 2 and page.planarconfig == 1):
        return page if page.dtype != np.uint8 else None
    is_usual = page.bitspersample <= 8 or page.dtype in (np.uint16, np.float32)
    return None if bands == 1 and is_usual else page


def read_page(page: Any, stream: BinaryIO) -> tuple[Array, bool]:
    """Height x width x bands, and whether they are upright already."""
    import tifffile

    is_interleaved = page.planarconfig == 1 and page.photometric == _RGB
    if page.compression != tifffile.COMPRESSION.LZW:
        pixels, is_upright = page.asarray(), False
        pixels = np.moveaxis(pixels, 0, 2) if page.axes == "SYX" else np.atleast_3d(pixels)
    elif is_interleaved or page.samplesperpixel == 1:
        stream.seek(0)
        pixels, is_upright = np.atleast_3d(decode_at_full_depth(stream.read())), True
    else:
        raise BandsError("has LZW-compressed bands. Save it with Deflate (ZIP) or no compression.")
    has_alpha = _ALPHA.intersection(page.extrasamples)
    return (pixels if has_alpha else pixels[:, :, :3]), is_upright


def decode_at_full_depth(data: bytes) -> Array:
    """Grey, RGB or RGBA. Unlike Pillow, OpenCV keeps all 16 bits of a colour image."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise EOFError("it is truncated or corrupt")
    return pixels if pixels.ndim == 2 else pixels[:, :, [2, 1, 0, 3][: pixels.shape[2]]]
