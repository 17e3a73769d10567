"""Small images laid out on one sheet. Drawn with Pillow, which is far quicker than a plot."""

from collections.abc import Sequence
from importlib.metadata import distribution

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from hoglab.arrays import Array, Image

SHEET_WIDTH = 1000
GAP = 6
LINE_HEIGHT = 14
BLUE, WHITE, RED = (33, 102, 172), (247, 247, 247), (178, 24, 43)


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


def draw_sheet(
    tiles: Sequence[Image | None],
    labels: Sequence[str] = (),
    columns: int | None = None,
    side: int = 110,
) -> Image:
    """Tiles in rows, each fitted to `side` px with its label below. None leaves a place empty."""
    font = ImageFont.truetype(_font_file(), 11)
    fitted = [None if tile is None else _fitted(tile, side) for tile in tiles]
    lines = [line for label in labels for line in label.split("\n")]
    label_width = min(max((font.getlength(line) for line in lines), default=0), max(side, 110))
    label_height = LINE_HEIGHT * max((label.count("\n") + 1 for label in labels), default=0)
    tile_width = int(max([label_width, 1, *(tile.width for tile in fitted if tile)]))
    tile_height = max([1, *(tile.height for tile in fitted if tile)])
    step_x, step_y = tile_width + GAP, tile_height + label_height + GAP
    columns = columns or max(1, min(len(tiles), SHEET_WIDTH // step_x))
    rows = max(1, -(-len(tiles) // columns))
    sheet = Pillow.new("RGB", (columns * step_x, rows * step_y), "white")
    pen = ImageDraw.Draw(sheet)
    for index, tile in enumerate(fitted):
        left, top = index % columns * step_x, index // columns * step_y
        if tile:
            sheet.paste(
                tile, (left + (tile_width - tile.width) // 2, top + tile_height - tile.height)
            )
        for row, line in enumerate(labels[index].split("\n") if labels else []):
            while font.getlength(line) > tile_width + 2 and len(line) > 2:
                line = line[:-2] + "…"
            place = (left + tile_width / 2, top + tile_height + 1 + row * LINE_HEIGHT)
            pen.text(place, line, "#222222", font, anchor="ma")
    return np.asarray(sheet)


def _fitted(tile: Image, side: int) -> Pillow.Image:
    scale = side / max(tile.shape[:2])
    size = (max(1, round(tile.shape[1] * scale)), max(1, round(tile.shape[0] * scale)))
    method = Pillow.Resampling.NEAREST if scale >= 2 else Pillow.Resampling.BICUBIC
    return Pillow.fromarray(tile).resize(size, method)


def _font_file() -> str:
    """Matplotlib's DejaVu Sans, which has accents and Greek. Finding it imports nothing."""
    return str(
        distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    )
