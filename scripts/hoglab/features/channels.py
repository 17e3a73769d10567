"""Aggregate channels (Dollar, Appel, Belongie and Perona 2014): ten bytes for each 4x4 cell.

Departures, all for speed: gradients are taken on the grey image alone and normalised for each
cell rather than each pixel; two opponent colours stand in for U and V; no angle is computed.

The last rests on an identity. Let p[k] = |g x e[k]| for a gradient g and six unit vectors e, 30
degrees apart. Then p[k-1] + p[k+1] - 2 cos(30) p[k] is zero unless g lies within 30 degrees of
e[k], where it is g's coordinate along e[k] in the basis of the two nearest e: an interpolated
vote. Being linear in p, it can be taken after p has been summed over the cell.
"""

from typing import Final

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.compiled import kernel

CELL: Final = 4
ORIENTATIONS: Final = 6
NAMES = (
    *(f"{30 * index}°" for index in range(ORIENTATIONS)),
    "magnitude",
    "brightness",
    "red - green",
    "yellow - blue",
)
CHANNELS: Final = len(NAMES)
BRIGHTNESS, HUES = ORIENTATIONS + 1, slice(ORIENTATIONS + 2, None)
NO_HUE = 128

Floors = tuple[float, float]
FLOORS = 64.0, 48.0
"""Added to a cell's gradient energy, and to its brightness, before they divide anything.

They keep flat areas dark, and dark areas free of colour.
"""

_COS_30 = np.float32(np.sqrt(3) / 2)
_HALF = np.float32(0.5)


def mirrored(windows: Array) -> Array:
    """The channels (N, CHANNELS, rows, columns) of the same windows flipped left to right."""
    order = np.r_[-np.arange(ORIENTATIONS) % ORIENTATIONS, ORIENTATIONS:CHANNELS]
    return windows[:, order, :, ::-1]


def cut_channels(
    grey: Image,
    colour: Image,
    shrinks: tuple[float, float],
    places: Array,
    columns: int,
    rows: int,
    floors: Floors,
) -> Array:
    """uint8 (N, CHANNELS, rows, columns) round many places of one image.

    `grey` and `colour` are (height, width, values), and shrunk by the two `shrinks`. A place is a
    centre x and y, the image's pixels to one of the window's in x and in y, and an angle in
    radians. Taking many in one call keeps threads from queueing for the GIL.
    """
    fine, coarse = shrinks
    in_grey = places * (fine, fine, fine, fine, 1)
    in_colour = places * (coarse, coarse, CELL * coarse, CELL * coarse, 1)
    pixels = resample(grey, in_grey, CELL * columns + 2, CELL * rows + 2)
    return _aggregate_each(pixels[..., 0], resample(colour, in_colour, columns, rows), floors)


def resample(image: Image, places: Array, columns: int, rows: int) -> Image:
    """(N, rows, columns, values) round the places, bilinearly. Past the edge, it is repeated."""
    windows = np.empty((len(places), rows, columns, image.shape[2]), np.uint8)
    image = image.view()
    image.flags.writeable = False  # As decoded images are. Numba would compile for each kind.
    _resample(image, places, windows)
    return windows


@kernel
def _resample(image: Image, places: Array, windows: Image) -> None:
    height, width, depth = image.shape
    _, rows, columns, _ = windows.shape
    right, below = np.uint64(depth * (width > 1)), np.uint64(depth * width * (height > 1))
    values, lines = image.reshape(-1), windows.reshape(-1, columns * depth)
    starts, corners = np.empty(columns, np.uint32), np.empty(columns, np.uint32)
    rightward, downward = np.empty(columns, np.float32), np.empty(columns, np.float32)
    blended = np.empty(columns, np.uint8)
    for index in range(len(places)):
        x, y, step_x, step_y, angle = places[index]
        cosine, sine = np.cos(angle), np.sin(angle)
        along, across = step_x * cosine, step_x * sine
        for row in range(rows):
            # Only the middle loop reads scattered bytes; the two others are vectorised.
            left = x - 0.5 - along * (columns - 1) / 2 - step_y * sine * (row - (rows - 1) / 2)
            top = y - 0.5 - across * (columns - 1) / 2 + step_y * cosine * (row - (rows - 1) / 2)
            for column in range(columns):
                at = np.float32(np.int32(column))
                near_x, rightward[column] = _between(
                    np.float32(left) + at * np.float32(along), width
                )
                near_y, downward[column] = _between(
                    np.float32(top) + at * np.float32(across), height
                )
                starts[column] = (near_y * width + near_x) * depth
            for k in range(depth):
                for column in range(columns):
                    upper = np.uint64(starts[column]) + np.uint64(k)
                    pair = values[upper] | values[upper + right] << 8
                    lower = values[upper + below] | values[upper + below + right] << 8
                    corners[column] = pair | lower << 16
                for column in range(columns):
                    blended[column] = _blend(corners[column], rightward[column], downward[column])
                line = lines[index * rows + row]
                if depth == 1:
                    for column in range(columns):
                        line[column] = blended[column]
                else:
                    for column in range(columns):
                        line[column * depth + k] = blended[column]


@kernel
def _between(position: np.float32, size: int) -> tuple[np.int32, np.float32]:
    """The first of the two pixels round a position, and the second one's share."""
    inside = min(max(position, np.float32(0)), np.float32(size - 1))
    first = np.int32(min(np.int32(inside), np.int32(max(size - 2, 0))))
    return first, inside - np.float32(first)


@kernel
def _blend(corners: np.uint32, rightward: np.float32, downward: np.float32) -> np.int32:
    """`corners` holds the four bytes of a 2x2 block."""
    a, b = np.float32(np.int32(corners & 255)), np.float32(np.int32(corners >> 8 & 255))
    c, d = np.float32(np.int32(corners >> 16 & 255)), np.float32(np.int32(corners >> 24))
    upper, lower = a + rightward * (b - a), c + rightward * (d - c)
    return np.int32(np.rint(upper + downward * (lower - upper)))


def aggregate_channels(grey: Image, colour: Image, floors: Floors) -> Array:
    """uint8 planes, (CHANNELS, rows, columns).

    `colour` holds each cell's mean: (rows, columns, 3), or (rows, columns, 1) for a grey image.
    `grey` holds the cells' pixels and one more on every side. Both are contiguous.
    """
    return _aggregate_each(grey[None], colour[None], floors)[0]


def _aggregate_each(greys: Image, colours: Image, floors: Floors) -> Array:
    planes = np.empty((len(colours), CHANNELS, *colours.shape[1:3]), np.uint8)
    _aggregate(greys, colours, floors, planes)
    return planes


@kernel
def _aggregate(greys: Image, colours: Image, floors: Floors, planes: Array) -> None:
    """Whole images and small windows share this kernel, since it is the slowest to compile."""
    for index in range(len(planes)):
        _normalise(orientation_votes(greys[index]), floors[0], planes[index])
        _opponent_colours(colours[index], floors[1], planes[index])


@kernel
def orientation_votes(grey: Image) -> Array:
    """Each cell's gradient in each orientation, then in all: (ORIENTATIONS + 1, rows, columns)."""
    rows, columns = (grey.shape[0] - 2) // CELL, (grey.shape[1] - 2) // CELL
    width = columns * CELL
    votes = np.zeros((ORIENTATIONS + 1, rows, columns), np.float32)
    across = np.empty((CELL, width), np.float32)
    down = np.empty((CELL, width), np.float32)
    strip = np.empty(width, np.float32)
    sums = np.empty((ORIENTATIONS, columns), np.float32)
    sines = np.array([0, _HALF, _COS_30, 1, _COS_30, _HALF], np.float32)
    cosines = np.array([1, _COS_30, _HALF, 0, -_HALF, -_COS_30], np.float32)
    for row in range(rows):
        for line in range(CELL):
            y = row * CELL + line
            for x in range(width):
                across[line, x] = np.int32(np.int32(grey[y + 1, x + 2]) - np.int32(grey[y + 1, x]))
            for x in range(width):
                down[line, x] = np.int32(np.int32(grey[y + 2, x + 1]) - np.int32(grey[y, x + 1]))
        for k in range(ORIENTATIONS):
            sine, cosine = sines[k], cosines[k]
            for x in range(width):
                total = np.float32(0)
                for line in range(CELL):
                    total += abs(sine * across[line, x] - cosine * down[line, x])
                strip[x] = total
            for column in range(columns):
                x = CELL * column
                sums[k, column] = strip[x] + strip[x + 1] + strip[x + 2] + strip[x + 3]
        for k in range(ORIENTATIONS):
            before, after = (k + ORIENTATIONS - 1) % ORIENTATIONS, (k + 1) % ORIENTATIONS
            for column in range(columns):
                vote = sums[before, column] + sums[after, column]
                vote -= (_COS_30 + _COS_30) * sums[k, column]
                strip[column] = max(vote, np.float32(0))
            for column in range(columns):
                votes[k, row, column] = strip[column]
            for column in range(columns):
                votes[ORIENTATIONS, row, column] += strip[column]
    return votes


@kernel
def _normalise(votes: Array, floor: float, planes: Array) -> None:
    """Divide by the energy around each cell. A square root spreads the result over a byte."""
    _, rows, columns = votes.shape
    energy = votes[ORIENTATIONS]
    line = np.empty(columns + 2, np.float32)
    gain = np.empty((rows, columns), np.float32)
    for row in range(rows):
        above, below = max(row - 1, 0), min(row + 1, rows - 1)
        for x in range(columns):
            line[x + 1] = energy[above, x] + energy[row, x] + energy[row, x] + energy[below, x]
        line[0], line[columns + 1] = line[1], line[columns]
        for x in range(columns):
            around = (line[x] + line[x + 1] + line[x + 1] + line[x + 2]) * np.float32(1 / 16)
            gain[row, x] = np.float32(180**2) / (around + np.float32(floor))
    gains = gain.reshape(-1)
    for k in range(ORIENTATIONS + 1):
        source, target = votes[k].reshape(-1), planes[k].reshape(-1)
        for cell in range(len(gains)):
            target[cell] = np.int32(min(np.sqrt(source[cell] * gains[cell]), np.float32(255)))


@kernel
def _opponent_colours(colour: Image, floor: float, planes: Array) -> None:
    """Brightness, and two colour differences relative to it, which are NO_HUE for grey."""
    values = colour.reshape(-1)
    brightness = planes[BRIGHTNESS].reshape(-1)
    red_green = planes[BRIGHTNESS + 1].reshape(-1)
    yellow_blue = planes[BRIGHTNESS + 2].reshape(-1)
    if colour.shape[2] == 1:
        for cell in range(len(values)):
            brightness[cell], red_green[cell], yellow_blue[cell] = values[cell], NO_HUE, NO_HUE
        return
    middle, low, high = np.float32(NO_HUE + 0.5), np.float32(0), np.float32(255)
    for cell in range(len(brightness)):
        red = np.float32(values[3 * cell])
        green = np.float32(values[3 * cell + 1])
        blue = np.float32(values[3 * cell + 2])
        luma = np.float32(0.299) * red + np.float32(0.587) * green + np.float32(0.114) * blue
        gain = np.float32(256) / (luma + np.float32(floor))
        brightness[cell] = np.int32(luma + _HALF)
        red_green[cell] = np.int32(min(max(middle + gain * (red - green), low), high))
        yellow = _HALF * (red + green)
        yellow_blue[cell] = np.int32(min(max(middle + gain * (yellow - blue), low), high))
