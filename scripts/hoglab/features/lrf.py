"""Local receptive fields (Woehler and Anlauf 1999): small filters learned by back-propagation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hoglab.arrays import Array, Image
from hoglab.component import Count
from hoglab.errors import InputError
from hoglab.features.base import FixedSizeFeature
from hoglab.figures import Figure, Sheet

BATCH = 50
LEARNING_RATES = (0.03, 0.03, 0.001, 0.01)
"""Of the filters, their biases, the output weights and the output biases."""
OUTPUT_DECAY = 0.03
"""Keeps the wide output layer from memorising, so that the filters have to do the work."""


@dataclass(kw_only=True, eq=False)
class LocalReceptiveFields(FixedSizeFeature):
    """The hidden layer of a network that is trained on the labels.

    Each branch is one filter, shared over a grid of positions and followed by tanh. Departures
    from the paper: each image is standardised first, and training uses Adam on a softmax loss.
    """

    supervised: ClassVar[bool] = True

    branches: Count = 16
    """Filters to learn."""
    field: Count = 5
    """Each filter's side in pixels."""
    stride: Count = 3
    """Pixels between its positions."""
    epochs: Count = 15
    """Passes over the training images."""

    def fit(self, images: Sequence[Image], labels: Array) -> Self:
        super().fit(images, labels)
        if min(self.size_) < self.field:
            raise InputError(f"field: {self.field} px does not fit in {self.size_}. Lower it.")
        pixels = np.array([self.grey(image) for image in images])
        rng = np.random.default_rng(0)
        self.filters_ = rng.normal(0, 1 / self.field, (self.field**2, self.branches))
        self.filters_ = self.filters_.astype(np.float32)
        self.biases_ = rng.choice(np.array([-1, 1], np.float32), self.branches)
        classes, width = labels.max() + 1, len(self.describe(images[0]))
        output = [np.zeros((width, classes), np.float32), np.zeros(classes, np.float32)]
        optimiser = _Adam([self.filters_, self.biases_, *output])
        for epoch in range(self.epochs):
            for batch in np.array_split(rng.permutation(len(pixels)), len(pixels) // BATCH + 1):
                gradients = self.gradients(pixels[batch], labels[batch], *output)
                optimiser.step(gradients, pace=1 - epoch / self.epochs)
        return self

    def describe(self, image: Image) -> Array:
        return self.activations(self._patches(self.grey(image)[None])).ravel()

    def activations(self, patches: Array) -> Array:
        return np.tanh(patches @ self.filters_ + self.biases_)

    def gradients(self, pixels: Array, labels: Array, weights: Array, bias: Array) -> list[Array]:
        """Of the mean cross-entropy plus the output decay, in the order of `LEARNING_RATES`."""
        patches = self._patches(pixels)
        hidden = self.activations(patches).reshape(len(pixels), -1)
        logits = hidden @ weights + bias
        errors = np.exp(logits - logits.max(axis=1, keepdims=True))
        errors /= errors.sum(axis=1, keepdims=True)
        errors[np.arange(len(labels)), labels] -= 1
        errors /= len(labels)
        back = (errors @ weights.T * (1 - hidden * hidden)).reshape(-1, self.branches)
        output = hidden.T @ errors + OUTPUT_DECAY * weights
        return [patches.T @ back, back.sum(axis=0), output, errors.sum(axis=0)]

    def figures(self, images: Sequence[Image], labels: Array) -> list[Figure]:
        tiles = list(self.filters_.T.reshape(-1, self.field, self.field))
        caption = f"the {self.branches} learned filters. Red weights are positive, blue negative."
        return [Sheet("filters", caption, tiles, signed=True)]

    def _patches(self, pixels: Array) -> Array:
        """(images x positions, field^2), from images given zero mean and about unit variance."""
        values = pixels.astype(np.float32)
        values -= values.mean(axis=(1, 2), keepdims=True)
        values /= values.std(axis=(1, 2), keepdims=True) + 2
        windows = sliding_window_view(values, (self.field, self.field), axis=(1, 2))
        return windows[:, :: self.stride, :: self.stride].reshape(-1, self.field**2)


class _Adam:
    """Kingma and Ba's optimiser, changing its parameters in place."""

    def __init__(self, parameters: list[Array]) -> None:
        self.parameters = parameters
        self.means = [np.zeros_like(parameter) for parameter in parameters]
        self.squares = [np.zeros_like(parameter) for parameter in parameters]
        self.steps = 0

    def step(self, gradients: list[Array], pace: float) -> None:
        self.steps += 1
        unbias = (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        states = zip(self.parameters, self.means, self.squares, gradients, strict=True)
        for rate, (parameter, mean, square, gradient) in zip(LEARNING_RATES, states, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            parameter -= pace * rate * unbias * mean / (np.sqrt(square) + 1e-8)
