"""Small images laid out on one sheet. Drawn with Pillow, which is far quicker than a plot."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw

from hoglab.arrays import Array, Image
from hoglab.reporting.fonts import font_for

SHEET_WIDTH = 1000
GAP = 8
LINE_HEIGHT = 14
BLUE, WHITE, RED = (33, 102, 172), (247, 247, 247), (178, 24, 43)

Item = TypeVar("Item")
Place = tuple[int, int, int, int]
"""Left, top, width and height on a sheet."""


class Tile(NamedTuple):
    image: Image
    label: str = ""
    group: str = ""
    """On the page, each run of tiles with the same group has it as a heading."""
    link: str = ""
    """The address that it opens."""


def signed_colours(values: Array) -> Image:
    """Blue below zero, white at zero and red above, with the same reach on both sides."""
    scaled = values / (np.abs(values).max() or 1)
    channels = [
        np.interp(scaled, [-1, 0, 1], stops) for stops in zip(BLUE, WHITE, RED, strict=True)
    ]
    return np.stack(channels, axis=-1).astype(np.uint8)


def as_tile(values: Array, signed: bool = False) -> Image:
    """An image as it is; other numbers stretched over the range of greys."""
    if signed:
        return signed_colours(values)
    if values.dtype == np.uint8:
        return values
    return ((values - values.min()) * (255 / (np.ptp(values) or 1))).astype(np.uint8)


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` of the items, evenly spaced."""
    return [items[int(at)] for at in np.linspace(0, len(items) - 1, min(count, len(items)))]


def draw_sheet(tiles: Sequence[Tile], side: int) -> tuple[Pillow.Image, list[Place]]:
    """Tiles in rows, each fitted to `side` px with its label below, and where each one lies."""
    fitted = [_fitted(tile.image, side) for tile in tiles]
    labels = [(tile.label or tile.group).splitlines() for tile in tiles]
    width = max(side if any(labels) else 1, *(image.width for image in fitted))
    height = max(image.height for image in fitted)
    step_x, step_y = width + GAP, height + LINE_HEIGHT * max(map(len, labels)) + GAP
    columns = max(1, min(len(tiles), SHEET_WIDTH // step_x))
    rows = math.ceil(len(tiles) / columns)
    sheet = Pillow.new("RGB", (columns * step_x, rows * step_y), "white")
    pen, places = ImageDraw.Draw(sheet), []
    for index, (image, lines) in enumerate(zip(fitted, labels, strict=True)):
        left, bottom = index % columns * step_x, index // columns * step_y + height
        sheet.paste(image, (left, bottom - image.height))
        places.append((left, bottom - image.height, *image.size))
        for row, line in enumerate(lines):
            font = font_for(line, 11)
            while font.getlength(line) > width + 2 and len(line) > 2:
                line = line[:-2] + "…"
            pen.text((left, bottom + 3 + row * LINE_HEIGHT), line, "#222222", font)
    return sheet, places


def _fitted(tile: Image, side: int) -> Pillow.Image:
    scale = side / max(tile.shape[:2])
    size = (max(1, round(tile.shape[1] * scale)), max(1, round(tile.shape[0] * scale)))
    method = Pillow.Resampling.NEAREST if scale >= 2 else Pillow.Resampling.BICUBIC
    return Pillow.fromarray(tile).resize(size, method)
