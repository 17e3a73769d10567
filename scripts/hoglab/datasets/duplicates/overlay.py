"""Measures of how well two aligned images agree."""

from functools import cached_property

import cv2
import numpy as np

from hoglab.arrays import Array


class Overlay:
    """Two grey float32 images of one shape, compared where the boolean `region` is true."""

    def __init__(self, first: Array, second: Array, region: Array | None = None) -> None:
        # A little blur evens out what resampling and compression did to each.
        self.images = _blur(first, 0.6), _blur(second, 0.6)
        self.region: Array = np.ones(first.shape, bool) if region is None else region
        self.details = [(image - _blur(image, 1.5)) * self.region for image in self.images]

    def detail_correlation(self) -> float:
        first, second = self.details
        norms = np.linalg.norm(first) * np.linalg.norm(second)
        return float(np.vdot(first, second) / norms) if norms > 1 else 0

    def phase_agreement(self) -> float:
        """The mean cosine of the difference in phase, over the coarser frequencies.

        Each counts the same, so two patches of one regular pattern, which has few, score low.
        """
        height, width = self.region.shape
        window = _blur(self.region.astype(np.float32), 2, cv2.BORDER_CONSTANT) ** 4
        first, second = (np.fft.rfft2(detail * window) for detail in self.details)
        is_coarse = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)) < 0.2
        return float(np.cos(np.angle((first * second.conj())[is_coarse])).mean())

    def shared_texture(self) -> tuple[float, float]:
        """Where the detail agrees, as a share of the region and of its parts that have detail."""
        a, b = self.details
        ab, aa, bb = (cv2.blur(product, (9, 9))[self.region] for product in (a * b, a * a, b * b))
        agreeing = float(np.sum(ab > 0.7 * np.sqrt(np.abs(aa * bb) + 1e-4)))
        return agreeing / len(ab), agreeing / max(float(np.sum(np.maximum(aa, bb) > 0.1)), 1)

    def is_two_toned(self) -> bool:
        """Whether, away from its edges, the first image has no shades between dark and light."""
        image = self.images[0]
        darkest, lightest = np.percentile(image[self.region], [0.5, 99.5])
        tones = (image - darkest) / max(lightest - darkest, 1)
        is_flat = cv2.morphologyEx(tones, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < 0.15
        return bool((is_flat & (np.abs(tones - 0.5) < 0.3))[self.region].mean() < 0.003)

    def differences(self, slack: int) -> Array:
        """In grey levels, for each 5x5 neighbourhood: what one image shows and the other lacks.

        A change of tone is excused, and so is movement by up to `slack` pixels.
        """
        reach = np.ones((2 * slack + 1, 2 * slack + 1), np.uint8)
        both = []
        for image, other in self._with_other_toned:
            excess = np.maximum(image - cv2.dilate(other, reach), cv2.erode(other, reach) - image)
            both.append(cv2.blur(excess.clip(0) * self.region, (5, 5))[self.region])
        # Highlights that were clipped can be told from the original, but not the other way.
        return min(both, key=np.max)

    @cached_property
    def _with_other_toned(self) -> list[tuple[Array, Array]]:
        first, second = self.images
        return [(first, self._toned(second, first)), (second, self._toned(first, second))]

    def _toned(self, image: Array, target: Array) -> Array:
        """The image, through the parabola that brings its levels nearest to the target's."""
        levels = image / 255
        unclipped = self.region & (target > 2) & (target < 253)
        fitted = unclipped if unclipped.mean() > 0.1 else self.region
        powers = np.vander(levels[fitted][::3], 3).astype(float)
        normal = powers.T @ powers + np.diag([1e-2, 1e-4, 0])
        square, gain, offset = np.linalg.solve(normal, powers.T @ target[fitted][::3]).tolist()
        return ((square * levels + gain) * levels + offset).clip(0, 255)


def _blur(image: Array, sigma: float, border: int = cv2.BORDER_REFLECT) -> Array:
    return cv2.GaussianBlur(image, (0, 0), sigma, borderType=border)
