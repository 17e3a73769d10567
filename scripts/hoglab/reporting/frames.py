"""Boxes drawn on photos. Outcomes differ in line style as well as in colour."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw

from hoglab.arrays import Array, Boxes, Image
from hoglab.classifiers.calibration import probability
from hoglab.data.boxes import labels_of
from hoglab.data.images import resize, to_rgb
from hoglab.data.photos import UNNAMED_CLASS, Photo
from hoglab.detection.detections import Detections
from hoglab.reporting.fonts import can_draw, font_for

Colour = tuple[int, int, int]

# After Okabe and Ito's palette, which colour-blind readers can tell apart.
GREEN, ORANGE, BLUE, YELLOW = (0, 200, 140), (255, 110, 20), (86, 180, 233), (240, 228, 66)
GREY, BLACK = (190, 190, 190), (0, 0, 0)
PINK, AMBER, WHITE = (230, 140, 190), (255, 185, 60), (255, 255, 255)
CLASS_COLOURS = YELLOW, BLUE, GREEN, ORANGE, PINK, WHITE, AMBER, GREY
_NUMERALS = "#%-.0123456789"
"""What else a tag may hold."""

OUTCOME_LEGEND = (
    "Green: hit. Orange with a crossed corner: false alarm. Dashed blue: miss. "
    "Dashed grey: ignored."
)


def draw_detections(
    image: Image,
    detections: Boxes | Detections,
    tracks: Array | None = None,
    longest_side: int | None = None,
) -> Image:
    """An RGB copy with each box in its class's colour, with its probability and any track number.

    `Detections` bring their class names and tracks. A photo over `longest_side` is shrunk.
    """
    classes: Sequence[str] = ()
    if isinstance(detections, Detections):
        classes, tracks = detections.classes, detections.tracks if tracks is None else tracks
    rows, canvas = np.asarray(detections), _Canvas(image, longest_side)
    for index, label in reversed(list(enumerate(labels_of(rows)))):  # The best ends up on top.
        track = "" if tracks is None else f"#{tracks[index]} "
        caption = f"{_name(label, classes)} {probability(rows[index, 4]):.0%}"
        canvas.box(rows[index], _colour(label), track + caption.strip())
    return canvas.finished()


def draw_labelled_boxes(
    image: Image, photo: Photo, classes: Sequence[str], longest_side: int
) -> Image:
    """True boxes in their classes' colours, and ignored ones dashed.

    Only the first of each class is named, so that a crowded photo stays readable.
    """
    canvas, named = _Canvas(image, longest_side), set()
    for box in photo.ignored:
        canvas.box(box, GREY, dashed=True)
    for box, label in zip(photo.boxes, photo.labels.tolist(), strict=True):
        canvas.box(box, _colour(label), "" if label in named else _name(label, classes))
        named.add(label)
    return canvas.finished()


def draw_outcomes(
    image: Image,
    hits: Iterable[Array] = (),
    false_alarms: Iterable[Array] = (),
    misses: Iterable[Array] = (),
    ignored: Iterable[Array] = (),
    longest_side: int | None = None,
    classes: Sequence[str] = (),
) -> Image:
    """An RGB copy as `OUTCOME_LEGEND` describes. A box's fifth value is its score, or NaN.

    With `classes`, its sixth is named. With `longest_side`, a larger photo is shrunk before
    drawing, so that lines stay sharp.
    """
    canvas = _Canvas(image, longest_side)
    for box in ignored:
        canvas.box(box, GREY, dashed=True)
    for box in misses:
        canvas.box(box, BLUE, _caption(box, classes), dashed=True)
    for box in false_alarms:
        canvas.box(box, ORANGE, _caption(box, classes), crossed=True)
    for box in hits:
        canvas.box(box, GREEN, _caption(box, classes))
    return canvas.finished()


def _caption(box: Array, classes: Sequence[str]) -> str:
    score = f"{box[4]:.2f}" if len(box) > 4 and not np.isnan(box[4]) else ""
    return f"{_name(int(box[5]), classes)} {score}".strip() if len(box) > 5 else score


def _colour(label: int) -> Colour:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


def _name(label: int, classes: Sequence[str]) -> str:
    """The class's name; or its number, counted from 1, if no font can show the name."""
    if not classes or classes[label] == UNNAMED_CLASS:
        return ""
    name = " ".join(classes[label].split())
    return name if can_draw(name + _NUMERALS) else f"class {label + 1}"


class _Canvas:
    def __init__(self, image: Image, longest_side: int | None = None) -> None:
        height, width = image.shape[:2]
        self.scale = min(1.0, (longest_side or np.inf) / max(height, width))
        size = max(1, round(width * self.scale)), max(1, round(height * self.scale))
        self.pixels = to_rgb(resize(image, size)).copy()
        self.stroke = max(2, round(min(max(size), 2 * min(size)) / 500))
        self.tags: list[tuple[str, int, int, Colour]] = []

    def box(
        self,
        box: Array,
        colour: Colour,
        text: str = "",
        dashed: bool = False,
        crossed: bool = False,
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
        if text:
            self.tags.append((text, x, y, colour))

    def finished(self) -> Image:
        """Tags go on last, so that no line crosses them."""
        for tag in self.tags:
            self._tag(*tag)
        return self.pixels

    def _dashes(self, start: tuple[int, int], end: tuple[int, int]) -> list:
        count = max(2, round(np.hypot(*np.subtract(end, start)) / (7 * self.stroke)))
        return list(np.linspace(start, end, 2 * count).round().reshape(count, 2, 2))

    def _tag(self, text: str, x: int, y: int, colour: Colour) -> None:
        tag = _drawn_tag(text, colour, self.stroke)[: len(self.pixels), : self.pixels.shape[1]]
        height, width = tag.shape[:2]
        left = max(0, min(x - 1, self.pixels.shape[1] - width))
        top = max(0, min(y, len(self.pixels)) - height)
        self.pixels[top : top + height, left : left + width] = tag


@lru_cache(1024)
def _drawn_tag(text: str, colour: Colour, stroke: int) -> Image:
    """By Pillow, since OpenCV's font has few scripts. A video's frames repeat most tags."""
    font = font_for(text, round(5.5 * stroke))
    _, top, right, bottom = map(round, font.getbbox(text))
    tag = PIL.Image.new("RGB", (right + 2 * stroke, bottom - top + 2 * stroke), colour)
    PIL.ImageDraw.Draw(tag).text((stroke, stroke - top), text, BLACK, font)
    return np.asarray(tag)
