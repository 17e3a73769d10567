"""Running the network over an image of any size. export.py does the same in ONNX."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Final

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.formats.image_files import MAX_PIXELS
from hoglab.data.images import to_rgb
from hoglab.errors import InputError

PADDING: Final = 114
"""The grey that surrounds a photo. The network's input is counted from it."""
MAX_STRIDE: Final = 32

Run = Callable[[Array], Sequence[Array]]
"""From float32 (height, width, 3) pixels to logits, corners and cells, as `Network` gives them."""


def scan(image: Image, zoom: float, run: Run, threshold: float, tile: int, margin: int) -> Boxes:
    """(N, 6) candidates in the image, found in a copy that is `zoom` times as large."""
    pixels = zoomed(image, zoom)
    found = np.vstack([*_scan_tiles(pixels, run, threshold, tile, margin)])
    size = np.array(pixels.shape[1::-1])
    starts, stops = (found[:, at : at + 2].clip(0, size) for at in (0, 2))
    found[:, :4] = np.hstack([starts, stops - starts]) * np.tile(image.shape[1::-1] / size, 2)
    return found[(stops > starts).all(axis=1)]


def zoomed(image: Image, zoom: float, dtype: type = np.float32) -> Array:
    """By steps that ONNX can repeat exactly: means of whole blocks, then bilinear sampling."""
    size = np.array(image.shape[1::-1])
    wanted = np.maximum(np.floor(size * zoom + 0.5), 1).astype(int)
    if zoom > 1 and wanted.prod(dtype=float) > MAX_PIXELS:
        raise InputError(
            "A {}x{} image would be enlarged {:.0f} times. Give a larger min_size.".format(
                *size, zoom
            )
        )
    if (block := min(size // wanted)) > 1:
        size //= block
        whole_blocks = image[: size[1] * block, : size[0] * block]
        image = cv2.resize(whole_blocks, size, interpolation=cv2.INTER_AREA)
    return image if (size == wanted).all() else cv2.resize(image.astype(dtype), wanted)


def _scan_tiles(
    pixels: Array, run: Run, threshold: float, tile: int, margin: int
) -> Iterator[Array]:
    """Corners, score and class. A tile sees a margin round it, but answers for its own cells."""
    height, width = pixels.shape[:2]
    for top, left in product(range(0, height, tile), range(0, width, tile)):
        own = np.array([left, top])
        start, stop = np.maximum(own - margin, 0), own + tile + margin
        logits, corners, cells = run(_as_input(pixels[start[1] : stop[1], start[0] : stop[0]]))
        cell, label = np.divmod(np.flatnonzero(logits >= threshold), logits.shape[2])
        is_own = ((cells[cell, :2] + start) // tile == own // tile).all(axis=1)
        cell, label = cell[is_own], label[is_own]
        corners = corners[0, cell] + np.tile(start, 2)
        yield np.column_stack([corners, logits[0, cell, label], label])


def _as_input(pixels: Array) -> Array:
    below, beside = (-side % MAX_STRIDE for side in pixels.shape[:2])
    grey = (PADDING,) * 3
    padded = cv2.copyMakeBorder(
        to_rgb(pixels), 0, below, 0, beside, cv2.BORDER_CONSTANT, value=grey
    )
    return padded.astype(np.float32, copy=False)
