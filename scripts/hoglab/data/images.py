"""The one image loader. Whatever a file holds comes out upright, as uint8 grey or RGB."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image

from hoglab.arrays import Array, Image
from hoglab.data.image_files import pixels_of, read_comment, read_pixels, size_and_orientation
from hoglab.errors import InputError

JPEG_QUALITY = 90
SIGNATURE = "Annotated by hoglab"
"""A comment in the files that hoglab may later replace."""


def read_image(path: str | Path) -> Image:
    """Decode a file in full. A truncated one is an error, never a partly grey picture."""
    pixels = read_pixels(path)
    try:
        return as_image(pixels)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def image_size(path: str | Path) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    return size_and_orientation(path)[0]


def as_image(array: Any) -> Image:
    """A user's array, or Pillow image, as contiguous uint8 grey or RGB.

    White is 1 for floats that stay under 2; 65535 for uint16 and for any array that goes past
    8 bits; otherwise 255. What is transparent becomes white, and equal channels become grey.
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
    pixels = _to_bytes(pixels)
    if channels in (2, 4):
        pixels = _onto_white(pixels)
    if pixels.ndim == 3 and _is_grey(pixels[::16, ::16]) and _is_grey(pixels):
        pixels = pixels[:, :, 0]
    return np.ascontiguousarray(pixels)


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


def _to_bytes(pixels: Array) -> Array:
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind not in "buif" or not np.isfinite(pixels).all():
        raise InputError("An image must hold finite numbers. Replace NaN and infinite pixels.")
    brightest = pixels.max()
    # Both bounds leave room for the overshoot of a sharpening or resampling filter.
    if pixels.dtype.kind in "bf" and brightest < 2:
        white = 1
    elif pixels.dtype.name == "uint16" or brightest >= 300:
        white = 65535
    else:
        white = 255
    scaled = pixels.astype(np.float32) * np.float32(255 / white)
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)


def _is_grey(pixels: Array) -> bool:
    first, *others = np.moveaxis(pixels, 2, 0)
    return all(np.array_equal(first, channel) for channel in others)


def _onto_white(pixels: Array) -> Array:
    colour, alpha = pixels[:, :, :-1], pixels[:, :, -1:]
    if alpha.min() == 255:
        return colour
    darkness = ((255 - colour).astype(np.uint16) * alpha + 127) // 255
    return (255 - darkness).astype(np.uint8)
