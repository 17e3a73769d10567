"""The one image loader. Whatever a file holds comes out upright, as uint8 grey or RGB."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image

from hoglab.arrays import Array, Image
from hoglab.errors import InputError

MAX_PIXELS = 120_000_000
JPEG_QUALITY = 90
SIGNATURE = "Annotated by hoglab"
"""A comment in the files that hoglab may later replace."""

_ORIENTATION_TAG = 0x0112
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_SIGNS_OF_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, struct.error)
_KEPT_MODES = {"L", "LA", "RGB", "RGBA", "I", "I;16", "I;16L", "I;16B", "F"}
_TOO_LARGE = f"has more than the limit of {MAX_PIXELS // 10**6} megapixels. Shrink or tile it."

# Pillow's warning starts below MAX_PIXELS, which is the limit here.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def read_image(path: str | Path) -> Image:
    """Decode a file in full. A truncated one is an error, never a partly grey picture."""
    with _opened(path) as file:
        if file.format in ("JPEG", "MPO") and file.mode in ("L", "RGB"):
            return as_image(
                turn_upright(_decode_jpeg(Path(path).read_bytes(), file.mode), _orientation(file))
            )
        try:
            return _from_pillow(file)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def image_size(path: str | Path) -> tuple[int, int]:
    """The upright width and height, from the header alone."""
    return size_and_orientation(path)[0]


def size_and_orientation(path: str | Path) -> tuple[tuple[int, int], int]:
    """The upright size, and the EXIF orientation (1 to 8) that leads to it."""
    with _opened(path) as file:
        orientation = _orientation(file)
        width, height = file.size
        return ((height, width) if orientation >= 5 else (width, height)), orientation


def turn_upright(pixels: Array, orientation: int) -> Array:
    if orientation >= 5:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels


def as_image(array: Any) -> Image:
    """A user's array, or Pillow image, as contiguous uint8 grey or RGB.

    White is 1 for floats that stay under 2; 65535 for uint16 and for any array that goes past
    8 bits; otherwise 255. What is transparent becomes white, and equal channels become grey.
    """
    if isinstance(array, PIL.Image.Image):
        return _from_pillow(array)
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
        with _opened(path) as file:
            return file.info.get("comment") == SIGNATURE.encode()
    except InputError:
        return False


def check_pixels(width: int, height: int, path: str | Path) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path} {_TOO_LARGE}")


@contextmanager
def _opened(path: str | Path) -> Iterator[PIL.Image.Image]:
    try:
        with _open(Path(path)) as file:
            check_pixels(*file.size, path)
            yield file
    except InputError:
        raise
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{path} {_TOO_LARGE}") from error
    except PIL.UnidentifiedImageError as error:
        raise InputError(
            f"{path} is damaged, or is not an image of a known format. Save it as JPEG or PNG."
        ) from error
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(f"{path} cannot be read ({error}). Replace or remove it.") from error


def _open(path: Path) -> PIL.Image.Image:
    try:
        return PIL.Image.open(path)
    except (PIL.UnidentifiedImageError, ValueError):
        # Old PNGs often have a faulty colour profile, which has no bearing on their pixels.
        data = path.read_bytes() if path.suffix.lower() == ".png" else b""
        if (start := data.find(b"iCCP", 0, data.find(b"IDAT")) - 4) < 0:
            raise
        end = start + 12 + int.from_bytes(data[start : start + 4])
        return PIL.Image.open(io.BytesIO(data[:start] + data[end:]))


def _decode_jpeg(data: bytes, mode: str) -> Array:
    """OpenCV gives the same pixels as Pillow sooner, as it decodes straight into an array."""
    flags = cv2.IMREAD_GRAYSCALE if mode == "L" else cv2.IMREAD_COLOR_RGB
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    # libjpeg lets two kinds of cut pass: zeros in place of the rest, as a broken copy leaves them,
    # and an end mark that comes early, after which it paints the picture grey.
    zero_filled = data.endswith(bytes(64)) and data.rfind(_JPEG_END) < data.rfind(_JPEG_SCAN)
    if pixels is None or zero_filled or ((pixels[-4:, -4:] == 128).all() and _ends_early(data)):
        raise EOFError("it is truncated or corrupt")
    return pixels


def _ends_early(jpeg: bytes) -> bool:
    """Ask FFmpeg's decoder, which can be told to be strict."""
    import av

    decoder: Any = av.CodecContext.create("mjpeg", "r")
    decoder.options = {"err_detect": "explode"}
    try:
        decoder.decode(av.Packet(jpeg))
    except av.FFmpegError as error:
        return isinstance(error, av.InvalidDataError)
    return False


def _orientation(file: PIL.Image.Image) -> int:
    if file.format == "TIFF":  # Pillow turns these itself.
        return 1
    # PNG's own `getexif` would decode the whole image to look behind the pixels.
    orientation = PIL.Image.Image.getexif(file).get(_ORIENTATION_TAG, 1)
    return orientation if orientation in range(1, 9) else 1


def _from_pillow(picture: PIL.Image.Image) -> Image:
    orientation = _orientation(picture)
    if picture.mode == "1":
        picture = picture.convert("L")
    elif picture.mode not in _KEPT_MODES:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    pixels = np.array(picture)
    if picture.mode == "I":  # How Pillow opens 16-bit PGM.
        pixels = pixels.clip(0, 65535).astype(np.uint16)
    return as_image(turn_upright(pixels, orientation))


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
