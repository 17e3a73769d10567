"""A rough guess at where a photo's subject is, so that it can be described without its setting."""

from dataclasses import dataclass

import cv2
import numpy as np

from hoglab.arrays import Array, Image
from hoglab.component import Component, Count, Positive, Share, constant
from hoglab.data.images import resize, to_rgb


@dataclass(kw_only=True, eq=False)
class Foreground(Component):
    """The most salient share of an image.

    Saliency is a colour's Mahalanobis distance from the colours at the image's border, which is
    mostly background, times a Gaussian that favours the middle.
    """

    side: Count = constant(32)
    """Of the square thumbnail that it looks at."""
    border: Count = constant(3)
    noise_variance: Positive = constant(9.0)
    """Added to the border's, in L*a*b* levels, so that a plain border does not magnify noise."""
    blur: Positive = constant(1.5)
    centre_sigma: Positive = constant(0.433)
    """As a share of the side."""
    share: Share = constant(0.4)

    def contains(self, image: Image, positions: Array) -> Array:
        """Which (N, 2) positions, as shares of the width and height, lie in the foreground."""
        saliency = self.saliency(image)
        rank = int((1 - self.share) * saliency.size)
        is_salient = saliency >= np.partition(saliency.ravel(), rank)[rank]
        columns, rows = np.clip(positions.T * self.side, 0, self.side - 1).astype(int)
        return is_salient[rows, columns]

    def saliency(self, image: Image) -> Array:
        thumbnail = to_rgb(resize(image, (self.side, self.side)))
        colours = cv2.cvtColor(thumbnail, cv2.COLOR_RGB2Lab).astype(np.float32)
        is_border = np.ones(colours.shape[:2], bool)
        is_border[self.border : -self.border, self.border : -self.border] = False
        colours -= colours[is_border].mean(axis=0)
        border = colours[is_border]
        precision = np.linalg.inv(border.T @ border / len(border) + self.noise_variance * np.eye(3))
        distances = np.sqrt(np.einsum("yxi,yxi->yx", colours @ precision, colours))
        centrality = cv2.getGaussianKernel(self.side, self.centre_sigma * self.side)
        return cv2.GaussianBlur(distances, (0, 0), self.blur) * centrality * centrality.T
