"""A small convolutional network over windows of channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel
from hoglab.component import Component, fitted, require
from hoglab.neural.convnet import ConvNet, Layer, Trace

BATCH = 32
"""Windows that go through together; more would overflow the cache."""


@dataclass(kw_only=True, eq=False)
class Network(Component):
    layers_: list[Layer] = fitted()
    mean_: Array = fitted("channels", dtype=np.float32)
    gain_: Array = fitted("channels", dtype=np.float32)
    weights_: list[Array] = fitted()
    """As `ConvNet` lays them out."""

    def initialise(
        self, windows: Array, layers: Sequence[Layer], outputs: int, seed: int | list[int] = 0
    ) -> Self:
        """Random weights, for uint8 windows (N, channels, rows, columns) like these."""
        random = np.random.default_rng(seed)
        self.layers_ = list(layers)
        self.mean_ = windows.mean(axis=(0, 2, 3)).astype(np.float32)
        # One gain for all channels would drown the faint ones; one each would amplify noise.
        self.gain_ = 1 / np.maximum(windows.std(axis=(0, 2, 3)), 32).astype(np.float32)
        self.weights_ = []
        for fan_in, units in self._matrix_shapes(windows.shape[1:], outputs):
            matrix = random.standard_normal((fan_in, units), np.float32) / fan_in**0.5
            self.weights_ += [matrix, np.zeros(units, np.float32)]
        self.weights_[-2][:] = 0
        return self

    def check_fit(self, window_shape: tuple[int, ...], outputs: int) -> None:
        """Once loaded: refuse weights that are not for these windows and outputs."""
        require(self.layers_ and np.min(self.layers_) > 0, "layers with a size")
        matrices = self._matrix_shapes(window_shape, outputs)
        shapes = [shape for matrix in matrices for shape in (matrix, matrix[1:])]
        require([array.shape for array in self.weights_] == shapes, "weights that fit the layers")
        require(all(array.dtype == np.float32 for array in self.weights_), "float32 weights")
        require(len(self.mean_) == window_shape[0], "a mean for each channel")

    def predict(self, windows: Array) -> Array:
        outputs = np.empty((len(windows), len(self.weights_[-1])), np.float32)
        for start in range(0, len(windows), BATCH):
            outputs[start : start + BATCH] = self.forward(windows[start : start + BATCH])[0]
        return outputs

    def forward(self, windows: Array) -> tuple[Array, list[Trace]]:
        values = _standardise(np.ascontiguousarray(windows), self.mean_, self.gain_)
        return ConvNet(self.layers_, self.weights_).forward(values)

    def backward(self, gradient: Array, traces: list[Trace]) -> list[Array]:
        return ConvNet(self.layers_, self.weights_).backward(gradient, traces)

    def _matrix_shapes(self, window_shape: tuple[int, ...], outputs: int) -> list[tuple[int, int]]:
        depth, size, shapes = window_shape[0], np.array(window_shape[1:]), []
        for layer in self.layers_:
            shapes.append((layer.side**2 * depth, layer.filters))
            depth, size = layer.filters, layer.output_size(size).clip(min=0)
        return [*shapes, (depth * int(size.prod()), outputs)]


@kernel
def _standardise(windows: Array, mean: Array, gain: Array) -> Array:
    """Also moves the channels last, so that a row of a patch is one run of memory."""
    count, depth, rows, columns = windows.shape
    values = np.empty((count, rows, columns, depth), np.float32)
    for window in range(count):
        for k in range(depth):
            shift, scale = mean[k], gain[k]
            for y in range(rows):
                for x in range(columns):
                    values[window, y, x, k] = (np.float32(windows[window, k, y, x]) - shift) * scale
    return values
