"""The one image loader. Whatever a file holds comes out upright, as uint8 grey or RGB."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image

from hoglab.arrays import Array, Image
from hoglab.data.formats.image_files import (
    pixels_of,
    read_comment,
    read_pixels,
    size_and_orientation,
)
from hoglab.data.pixel_range import PixelRange, full_scale, range_for
from hoglab.errors import InputError

JPEG_QUALITY = 90
SIGNATURE = "Annotated by hoglab"
"""A comment in the files that hoglab may later replace."""


def read_image(path: str | Path, pixel_range: PixelRange | None = None) -> Image:
    """Decode a file in full. A truncated one is an error, never a partly grey picture."""
    return file_as_image(path, read_pixels(path), pixel_range)


def file_as_image(path: str | Path, pixels: Array, pixel_range: PixelRange | None) -> Image:
    """`as_image`, with the file named in any error."""
    try:
        return as_image(pixels, pixel_range)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def image_size(path: str | Path) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    return size_and_orientation(path)[0]


def as_image(array: Any, pixel_range: PixelRange | None = None) -> Image:
    """A user's array, or Pillow image, as contiguous uint8 grey or RGB.

    Other types than uint8 go through `pixel_range`, or without one through the image's own range.
    What is transparent becomes white, and equal channels become grey.
    """
    if isinstance(array, PIL.Image.Image):
        array = pixels_of(array)
    pixels = np.asarray(array)
    channels = pixels.shape[2] if pixels.ndim == 3 else 1
    if pixels.ndim not in (2, 3) or channels > 4 or not pixels.size:
        raise InputError(
            "An image is an array of height x width, or of height x width x 3 in RGB order. "
            f"This {type(array).__name__} has the shape {pixels.shape}."
        )
    pixels = _to_bytes(pixels, pixel_range)
    if channels in (2, 4):
        pixels = _onto_white(pixels)
    if pixels.ndim == 3 and _is_grey(pixels[::16, ::16]) and _is_grey(pixels):
        pixels = pixels[:, :, 0]
    return np.ascontiguousarray(pixels)


def without_alpha(pixels: Array) -> Array:
    return pixels[:, :, :-1] if pixels.shape[2:] in ((2,), (4,)) else pixels


def to_grey(image: Image) -> Image:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def to_rgb(image: Image) -> Image:
    return image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)


def resize(image: Image, size: tuple[int, ...]) -> Image:
    """To (width, height): by area when shrinking, which does not alias, else bilinearly."""
    width, height = size
    if image.shape[:2] == (height, width):
        return image
    shrinks = width < image.shape[1] or height < image.shape[0]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(image, (width, height), interpolation=method)


def write_image(path: str | Path, image: Image, signed: bool = False) -> None:
    """In the format that the extension names. Only JPEG can be signed."""
    comment = SIGNATURE if signed else None
    PIL.Image.fromarray(image).save(path, quality=JPEG_QUALITY, compress_level=3, comment=comment)


def is_signed(path: Path) -> bool:
    try:
        return read_comment(path) == SIGNATURE.encode()
    except InputError:
        return False


def _to_bytes(pixels: Array, stored: PixelRange | None) -> Array:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind not in "buif" or not np.isfinite(pixels).all():
        raise InputError("An image must hold finite numbers. Replace NaN and infinite pixels.")
    colour = without_alpha(pixels)
    converted = range_for(colour, stored).to_bytes(colour)
    if colour is pixels:
        return converted
    alpha = pixels[:, :, -1]
    return np.dstack([converted, PixelRange(0, full_scale(float(alpha.max()))).to_bytes(alpha)])


def _is_grey(pixels: Array) -> bool:
    first, *others = np.moveaxis(pixels, 2, 0)
    return all(np.array_equal(first, channel) for channel in others)


def _onto_white(pixels: Array) -> Array:
    colour, alpha = pixels[:, :, :-1], pixels[:, :, -1:]
    if alpha.min() == 255:
        return colour
    darkness = ((255 - colour).astype(np.uint16) * alpha + 127) // 255
    return (255 - darkness).astype(np.uint8)
