"""A small convolutional network over windows of channels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel
from hoglab.component import Component
from hoglab.neural.convnet import ConvNet, Layer, Trace
from hoglab.neural.optimisers import Adam

BATCH = 32
"""Windows that go through together; more would overflow the cache."""
WEIGHT_DECAY = 0.15
USUAL_FAN_IN = 500
"""Units with more inputs than this take smaller steps, since all their weights move at once."""


@dataclass(kw_only=True, eq=False)
class Network(Component):
    def initialise(
        self, windows: Array, layers: Sequence[Layer], outputs: int, seed: int | list[int] = 0
    ) -> Self:
        """Random weights, for uint8 windows (N, channels, rows, columns) like these."""
        random = np.random.default_rng(seed)
        self.layers_ = [tuple(layer) for layer in layers]
        self.mean_ = windows.mean(axis=(0, 2, 3)).astype(np.float32)
        # One gain for all channels would drown the faint ones; one each would amplify noise.
        self.gain_ = 1 / np.maximum(windows.std(axis=(0, 2, 3)), 32).astype(np.float32)
        depth, size = windows.shape[1], np.array(windows.shape[2:])
        self.weights_ = []
        for layer in layers:
            fan_in = layer.side**2 * depth
            filters = random.standard_normal((fan_in, layer.filters), np.float32) / fan_in**0.5
            self.weights_ += [filters, np.zeros(layer.filters, np.float32)]
            depth, size = layer.filters, layer.output_size(size)
        self.weights_.append(np.zeros((depth * size.prod(), outputs), np.float32))
        self.weights_.append(np.zeros(outputs, np.float32))
        return self

    def optimiser(self) -> Adam:
        scales = [min(1, USUAL_FAN_IN / len(array)) ** 0.5 for array in self.weights_]
        return Adam(self.weights_, scales, beta2=0.99, decay=WEIGHT_DECAY)

    def predict(self, windows: Array) -> Array:
        outputs = np.empty((len(windows), len(self.weights_[-1])), np.float32)
        for start in range(0, len(windows), BATCH):
            outputs[start : start + BATCH] = self.forward(windows[start : start + BATCH])[0]
        return outputs

    def forward(self, windows: Array) -> tuple[Array, list[Trace]]:
        values = _standardise(np.ascontiguousarray(windows), self.mean_, self.gain_)
        return self._convnet().forward(values)

    def backward(self, gradient: Array, traces: list[Trace]) -> list[Array]:
        return self._convnet().backward(gradient, traces)

    def _convnet(self) -> ConvNet:
        return ConvNet([Layer(*layer) for layer in self.layers_], self.weights_)


@kernel
def _standardise(windows: Array, mean: Array, gain: Array) -> Array:
    """Also moves the channels last, so that a row of a patch is one run of memory."""
    count, depth, rows, columns = windows.shape
    values = np.empty((count, rows, columns, depth), np.float32)
    for window in range(count):
        for k in range(min(depth, len(mean), len(gain))):
            shift, scale = mean[k], gain[k]
            for y in range(rows):
                for x in range(columns):
                    values[window, y, x, k] = (np.float32(windows[window, k, y, x]) - shift) * scale
    return values
