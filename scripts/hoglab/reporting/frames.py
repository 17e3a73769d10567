"""Boxes drawn on photos. Outcomes differ in line style as well as in colour."""

from collections.abc import Iterable
from itertools import pairwise

import cv2
import numpy as np

from hoglab.arrays import Array, Boxes, Image
from hoglab.data.images import resize, to_rgb

Colour = tuple[int, int, int]

# After Okabe and Ito's palette, which colour-blind readers can tell apart.
GREEN, ORANGE, BLUE, YELLOW = (0, 200, 140), (255, 110, 20), (86, 180, 233), (240, 228, 66)
GREY, BLACK = (190, 190, 190), (0, 0, 0)

OUTCOME_LEGEND = (
    "Green: hit. Orange with a crossed corner: false alarm. Dashed blue: miss. "
    "Dashed grey: ignored."
)


def draw_detections(image: Image, detections: Boxes, tracks: Array | None = None) -> Image:
    """An RGB copy with each box, its score and, if given, its track number."""
    canvas = _Canvas(image)
    for index, box in reversed(list(enumerate(detections))):  # The best ends up on top.
        canvas.box(box, YELLOW, prefix="" if tracks is None else f"#{tracks[index]} ")
    return canvas.pixels


def draw_outcomes(
    image: Image,
    hits: Iterable[Array] = (),
    false_alarms: Iterable[Array] = (),
    misses: Iterable[Array] = (),
    ignored: Iterable[Array] = (),
    longest_side: int | None = None,
) -> Image:
    """An RGB copy as `OUTCOME_LEGEND` describes. A box with a fifth value shows it as its score.

    With `longest_side`, a larger photo is shrunk before drawing, so that lines stay sharp.
    """
    canvas = _Canvas(image, longest_side)
    for box in ignored:
        canvas.box(box[:4], GREY, dashed=True)
    for box in misses:
        canvas.box(box[:4], BLUE, dashed=True)
    for box in false_alarms:
        canvas.box(box, ORANGE, crossed=True)
    for box in hits:
        canvas.box(box, GREEN)
    return canvas.pixels


class _Canvas:
    def __init__(self, image: Image, longest_side: int | None = None) -> None:
        height, width = image.shape[:2]
        self.scale = min(1.0, (longest_side or np.inf) / max(height, width))
        size = max(1, round(width * self.scale)), max(1, round(height * self.scale))
        self.pixels = to_rgb(resize(image, size)).copy()
        self.stroke = max(2, round(max(size) / 500))

    def box(
        self,
        box: Array,
        colour: Colour,
        dashed: bool = False,
        crossed: bool = False,
        prefix: str = "",
    ) -> None:
        x, y, width, height = (round(float(value) * self.scale) for value in box[:4])
        right, bottom = x + width - 1, y + height - 1
        lines = list(pairwise([(x, y), (right, y), (right, bottom), (x, bottom), (x, y)]))
        if dashed:
            lines = [dash for line in lines for dash in self._dashes(*line)]
        if crossed:
            side = min(width, height, 24 * self.stroke) // 3
            left, top = right - side, bottom - side
            lines += [((left, top), (right, bottom)), ((left, bottom), (right, top))]
        cv2.polylines(self.pixels, np.array(lines, np.int32), False, colour, self.stroke)
        if len(box) > 4:
            self._tag(f"{prefix}{box[4]:.2f}", x, y, colour)

    def _dashes(self, start: tuple[int, int], end: tuple[int, int]) -> list:
        count = max(2, round(np.hypot(*np.subtract(end, start)) / (7 * self.stroke)))
        return list(np.linspace(start, end, 2 * count).round().reshape(count, 2, 2))

    def _tag(self, text: str, x: int, y: int, colour: Colour) -> None:
        font, size, weight = cv2.FONT_HERSHEY_SIMPLEX, 0.2 * self.stroke, self.stroke // 2
        (width, height), _ = cv2.getTextSize(text, font, size, weight)
        width, height = width + 2 * self.stroke, height + 2 * self.stroke
        x, y = max(0, min(x - 1, self.pixels.shape[1] - width)), max(y, height)
        cv2.rectangle(self.pixels, (x, y - height), (x + width, y), colour, cv2.FILLED)
        origin = x + self.stroke, y - self.stroke
        cv2.putText(self.pixels, text, origin, font, size, BLACK, weight, cv2.LINE_AA)
