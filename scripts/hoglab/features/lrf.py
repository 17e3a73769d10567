"""Local receptive fields (Woehler and Anlauf 1999): small filters learned by back-propagation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.component import Count, Positive, constant, fitted
from hoglab.errors import InputError
from hoglab.features.base import FixedSizeFeature
from hoglab.figures import Figure, Sheet
from hoglab.neural.convnet import ConvNet, Layer, softmax
from hoglab.neural.optimisers import Adam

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
    """How many filters to learn."""
    field: Count = 5
    """Each filter's side in pixels."""
    stride: Count = 3
    """Pixels between its positions."""
    epochs: Count = 15
    """Passes over the training images."""

    contrast_floor: Positive = constant(2.0)
    """Added to an image's standard deviation, in grey levels, so that noise is not blown up."""

    filters_: Array = fitted("field_area", "branches", dtype=np.float32)
    biases_: Array = fitted("branches", dtype=np.float32)

    @property
    def field_area(self) -> int:
        return self.field**2

    def learn(self, images: Sequence[Image], labels: Array) -> None:
        super().learn(images, labels)
        if min(self.size_) < self.field:
            raise InputError(f"field: {self.field} px does not fit in {self.size_}. Lower it.")
        pixels = np.array([self.grey(image) for image in images])
        rng = np.random.default_rng(0)
        self.filters_ = rng.normal(0, 1 / self.field, (self.field_area, self.branches))
        self.filters_ = self.filters_.astype(np.float32)
        self.biases_ = rng.choice(np.array([-1, 1], np.float32), self.branches)
        classes, width = labels.max() + 1, LocalReceptiveFields.vector_length(self)
        output = [np.zeros((width, classes), np.float32), np.zeros(classes, np.float32)]
        optimiser = Adam([self.filters_, self.biases_, *output], LEARNING_RATES, beta2=0.999)
        for epoch in range(self.epochs):
            for batch in np.array_split(rng.permutation(len(pixels)), len(pixels) // BATCH + 1):
                gradients = self.gradients(pixels[batch], labels[batch], *output)
                optimiser.step(gradients, rate=1 - epoch / self.epochs)

    def describe(self, image: Image) -> Array:
        pixels = self._standardised(self.grey(image)[None])
        return self._convnet().convolve(pixels)[0].output.ravel()

    def vector_length(self) -> int:
        across, down = ((side - self.field) // self.stride + 1 for side in self.size_)
        return across * down * self.branches

    def gradients(self, pixels: Array, labels: Array, weights: Array, bias: Array) -> list[Array]:
        """Of the mean cross-entropy plus the output decay, in the order of `LEARNING_RATES`."""
        network = self._convnet(weights, bias)
        logits, traces = network.forward(self._standardised(pixels))
        errors = softmax(logits)
        errors[np.arange(len(labels)), labels] -= 1
        gradients = network.backward(errors / len(labels), traces)
        gradients[2] += OUTPUT_DECAY * weights
        return gradients

    def figures(self, images: Sequence[Image], labels: Array) -> list[Figure]:
        tiles = list(self.filters_.T.reshape(-1, self.field, self.field))
        caption = f"the {self.branches} learned filters. Red weights are positive, blue negative."
        return [Sheet("filters", caption, tiles, signed=True)]

    def _convnet(self, *output_weights: Array) -> ConvNet:
        layer = Layer(self.field, self.stride, self.branches)
        return ConvNet([layer], [self.filters_, self.biases_, *output_weights], "tanh")

    def _standardised(self, pixels: Array) -> Array:
        """(N, height, width, 1): each image with zero mean and about unit variance."""
        values = pixels.astype(np.float32)
        values -= values.mean(axis=(1, 2), keepdims=True)
        values /= values.std(axis=(1, 2), keepdims=True) + self.contrast_floor
        return values[..., None]
