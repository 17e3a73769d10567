"""Which values of a deep image become black and white. Deep is anything but 8 bits a channel.

A study finds one range for all its training images, so that a value has the same grey in each,
and its models store it. Without one, each image gets its own.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hoglab.arrays import Array

FULL_SCALES = (1, 2**8 - 1, 2**10 - 1, 2**12 - 1, 2**14 - 1, 2**16 - 1)
"""White, in the common formats."""
SAMPLED_PIXELS = 50_000


class PixelRange(NamedTuple):
    black: float
    white: float

    def to_bytes(self, pixels: Array) -> Array:
        """Linearly, with what lies outside the range clipped."""
        precise = pixels.astype(np.result_type(pixels, np.float32))
        offsets = np.clip(precise, *self, out=precise) - self.black
        gain = np.float32(255 / (self.white - self.black))
        scaled = offsets.astype(np.float32, copy=False) * gain
        return np.rint(scaled, out=scaled).astype(np.uint8)


def as_range(saved: Sequence[float] | None) -> PixelRange | None:
    """From JSON, which holds it as a list."""
    return None if saved is None else PixelRange(*saved)


def is_sound(stored: PixelRange | None) -> bool:
    return stored is None or stored.black < stored.white


def range_for(pixels: Array, stored: PixelRange | None) -> PixelRange:
    """The stored range, unless there is none or these pixels were clearly scaled to 0..1 since."""
    if stored is None or (stored.white >= 255 and _is_normalised(pixels)):
        return own_range(pixels)
    return stored


def own_range(pixels: Array) -> PixelRange:
    """For one image. An ordinary picture that is merely held in a wider type stays as it is."""
    sample = _sample(pixels)
    low, high = _without_outliers(sample)
    is_16_bit = pixels.dtype.name == "uint16"
    white = 65535 if is_16_bit else 1 if _is_normalised(pixels) else 255
    levels = sample * (255 / white)
    # The bounds leave room for the overshoot of a sharpening or resampling filter.
    fits = low > -0.2 * white and (white == 1 or (levels.max() < 300 and low <= white))
    was_8_bit = np.abs(levels - levels.round()).max() <= 1e-3 * min(levels.max(), 1)
    # Temperatures in degrees, for one, would make a picture that is nearly black.
    is_faint = high - low < white / 64 or (white == 255 and high < 64)
    if fits and (was_8_bit or not (is_faint or is_16_bit)):
        return PixelRange(0.0, float(white))
    return _covering(low, high)


def extent_of(pixels: Array) -> PixelRange:
    """What a training image asks of the study's range: every small warm spot, but no hot pixel."""
    low, high = _without_outliers(_sample(pixels))
    peak = float(cv2.medianBlur(pixels.astype(np.float32), 5).max())
    is_saturated = peak in (2**15 - 1, 2**16 - 1)
    return PixelRange(low, high if is_saturated else max(high, peak))


def shared_range(extents: Iterable[PixelRange | None]) -> PixelRange | None:
    """One range for images with these extents, where None stands for an 8-bit image.

    The odd image that lies far from all the others is passed over.
    """
    if not (deep := [extent for extent in extents if extent is not None]):
        return None
    lows, highs = np.transpose(deep)
    low, high = np.quantile(lows, 0.1, method="higher"), np.quantile(highs, 0.9, method="lower")
    reach = 4 * abs(high - low) or np.inf
    return _covering(lows[lows >= low - reach].min(), highs[highs <= high + reach].max())


def full_scale(brightest: float) -> float:
    """White in the smallest common format that holds this value."""
    return next((float(white) for white in FULL_SCALES if brightest <= 1.01 * white), brightest)


def _covering(low: float, high: float) -> PixelRange:
    """Values that fill most of a common format get all of it, and so match their 8-bit copies."""
    white = full_scale(high)
    if low == high or (low >= 0 and white in FULL_SCALES and high - low > 0.6 * white):
        return PixelRange(min(float(low), 0.0), float(white))
    return PixelRange(float(low), float(high))


def _without_outliers(sample: Array) -> tuple[float, float]:
    """The least and the greatest value, of those that are no further from the bulk than it is wide.

    The very least and greatest have no say in the bulk, however common: they often mean "no data".
    """
    inner = sample[(sample > sample.min()) & (sample < sample.max())]
    low, high = np.quantile(inner, [0.005, 0.995]) if len(inner) else (0, 0)
    if low < high:
        sample = sample[(sample >= 2 * low - high) & (sample <= 2 * high - low)]
    low, high = np.quantile(sample, [1e-4, 1 - 1e-4], method="nearest")
    return float(low), float(high)


def _is_normalised(pixels: Array) -> bool:
    return pixels.dtype.kind in "bf" and pixels.max() < 2 and pixels.min() > -1


def _sample(pixels: Array) -> Array:
    step = max(1, int(np.sqrt(pixels.shape[0] * pixels.shape[1] / SAMPLED_PIXELS)))
    return pixels[::step, ::step].astype(float).ravel()
