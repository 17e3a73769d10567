"""Decoding image files to upright pixels, at the depth that they were stored with."""

import io
import struct
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np
import PIL.Image

from hoglab.arrays import Array
from hoglab.data.formats import tiff
from hoglab.errors import InputError

MAX_PIXELS = 120_000_000

_ORIENTATION_TAG = 0x0112
_JPEG_SCAN, _JPEG_END = b"\xff\xda", b"\xff\xd9"
_SIGNS_OF_DAMAGE = (
    *(OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError),
    *(struct.error, zlib.error, cv2.error),
)
_KEPT_MODES = {"L", "LA", "RGB", "RGBA", "I", "I;16", "I;16L", "I;16B", "F"}
_TOO_LARGE = f"has more than the limit of {MAX_PIXELS // 10**6} megapixels. Shrink or tile it."

# Pillow's warning starts below MAX_PIXELS, which is the limit here.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", "(possibly )?corrupt EXIF data")


def read_pixels(path: str | Path) -> Array:
    """Height x width, with a third axis for colour or transparency."""
    with _opened(path) as (file, stream):
        if not isinstance(file, PIL.Image.Image):
            pixels, is_upright = tiff.read_page(file, stream)
            pixels = pixels[:, :, 0] if pixels.shape[2] == 1 else pixels
            return pixels if is_upright else turn_upright(pixels, _orientation(file))
        if file.format in ("JPEG", "MPO") and file.mode in ("L", "RGB"):
            return turn_upright(_decode_jpeg(_content(stream), file.mode), _orientation(file))
        if _is_deep_colour(file):
            return turn_upright(tiff.decode_at_full_depth(_content(stream)), _orientation(file))
        return pixels_of(file)


def size_and_orientation(path: str | Path) -> tuple[tuple[int, int], int]:
    """The upright size, and the EXIF orientation (1 to 8) that leads to it."""
    with _opened(path) as (file, _):
        orientation, (width, height) = _orientation(file), _size(file)
        is_on_its_side = orientation >= 5 and not _turns_itself(file)
        return ((height, width) if is_on_its_side else (width, height)), orientation


def read_comment(path: Path) -> bytes | None:
    with _opened(path) as (file, _):
        return getattr(file, "info", {}).get("comment")


def pixels_of(picture: PIL.Image.Image) -> Array:
    orientation = 1 if _turns_itself(picture) else _orientation(picture)
    if picture.mode == "1":
        picture = picture.convert("L")
    elif picture.mode not in _KEPT_MODES:
        picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    pixels = np.array(picture)
    if picture.mode == "I" and picture.format == "PPM":  # Pillow widens 16-bit PGM.
        pixels = pixels.astype(np.uint16)
    return turn_upright(pixels, orientation)


def turn_upright(pixels: Array, orientation: int) -> Array:
    """By OpenCV: NumPy takes longer to copy a turned photo than decoding it does."""
    if orientation == 1:
        return pixels
    # A pixel's bytes are moved as its channels, since OpenCV lacks some types of number.
    moved = np.ascontiguousarray(pixels).reshape(*pixels.shape[:2], -1).view(np.uint8)
    if orientation >= 5:
        moved = cv2.transpose(moved)
    if orientation in (2, 3, 6, 7):
        moved = cv2.flip(moved, 1)
    if orientation in (3, 4, 7, 8):
        moved = cv2.flip(moved, 0)
    return moved.view(pixels.dtype).reshape(moved.shape[:2] + pixels.shape[2:])


def check_pixels(width: int, height: int, path: str | Path) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"{path} {_TOO_LARGE}")


@contextmanager
def _opened(path: str | Path) -> Iterator[tuple[Any, BinaryIO]]:
    """The header, as a Pillow image or a tifffile page, and the stream that it came from.

    Pillow never gets the path: it would map the file to memory, which scrambles a turned TIFF.
    """
    try:
        with Path(path).open("rb") as source:
            stream = source if source.seekable() else io.BytesIO(source.read())  # A pipe.
            file = _read_header(stream)
            check_pixels(*_size(file), path)
            yield file, stream
    except InputError:
        raise
    except tiff.BandsError as error:
        raise InputError(f"{path} {error}") from error
    except PIL.Image.DecompressionBombError as error:
        raise InputError(f"{path} {_TOO_LARGE}") from error
    except PIL.UnidentifiedImageError as error:
        raise InputError(
            f"{path} is damaged, or is not an image of a known format. Save it as JPEG or PNG."
        ) from error
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(f"{path} cannot be read ({error}). Replace or remove it.") from error


def _read_header(stream: BinaryIO) -> Any:
    signature = stream.read(4)
    stream.seek(0)
    if signature in tiff.SIGNATURES and (page := tiff.page_beyond_pillow(stream)) is not None:
        return page
    try:
        return PIL.Image.open(stream)
    except (PIL.UnidentifiedImageError, ValueError):
        # Old PNGs often have a faulty colour profile, which has no bearing on their pixels.
        data = _content(stream) if signature == b"\x89PNG" else b""
        if (start := data.find(b"iCCP", 0, data.find(b"IDAT")) - 4) < 0:
            raise
        end = start + 12 + int.from_bytes(data[start : start + 4])
        return PIL.Image.open(io.BytesIO(data[:start] + data[end:]))


def _content(stream: BinaryIO) -> bytes:
    stream.seek(0)
    return stream.read()


def _size(file: Any) -> tuple[int, int]:
    return file.size if isinstance(file, PIL.Image.Image) else (file.imagewidth, file.imagelength)


def _is_deep_colour(file: Any) -> bool:
    """Pillow would keep only the upper 8 bits of these."""
    if file.format == "PPM" and file.mode == "RGB":
        return file.tile[0].codec_name != "raw" and file.tile[0].args[-1] > 255
    return file.format == "PNG" and file.tile[0].args in ("RGB;16B", "RGBA;16B", "LA;16B")


def _turns_itself(file: Any) -> bool:
    """Pillow gives the size and the pixels of a TIFF upright."""
    return isinstance(file, PIL.Image.Image) and file.format == "TIFF"


def _orientation(file: Any) -> int:
    if not isinstance(file, PIL.Image.Image):
        orientation = file.tags.valueof(_ORIENTATION_TAG)
    else:
        try:
            # PNG's own `getexif` would decode the whole image to look behind the pixels.
            orientation = PIL.Image.Image.getexif(file).get(_ORIENTATION_TAG)
        except _SIGNS_OF_DAMAGE:  # A malformed EXIF block does the pixels no harm.
            return 1
    return int(orientation) if orientation in range(1, 9) else 1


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
