"""A small network of local receptive fields over channels, and its training by Adam.

Each layer slides its filters over the one before, keeps what is positive, and may keep only the
largest of 2x2 neighbours. The outputs are linear in the last layer. Filtering is one matrix
product for each layer, on patches laid out as rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel
from hoglab.component import Component

BATCH = 32
"""Windows that go through together; more would overflow the cache."""
WEIGHT_DECAY = 0.15
USUAL_FAN_IN = 500
"""Units with more inputs than this take smaller steps, since all their weights move at once."""


class Layer(NamedTuple):
    side: int
    stride: int
    filters: int
    pool: int


class Trace(NamedTuple):
    """What one layer computed, which its gradient needs."""

    input_shape: tuple[int, ...]
    patches: Array
    responses: Array
    output: Array


@dataclass(kw_only=True, eq=False)
class Network(Component):
    def initialise(
        self, windows: Array, layers: Sequence[Layer], outputs: int, seed: int = 0
    ) -> Self:
        """Random weights, for uint8 windows (N, channels, rows, columns) like these."""
        random = np.random.default_rng(seed)
        self.layers_ = [tuple(layer) for layer in layers]
        self.mean_ = windows.mean(axis=(0, 2, 3)).astype(np.float32)
        # One gain for all channels would drown the faint ones; one each would amplify noise.
        self.gain_ = 1 / np.maximum(windows.std(axis=(0, 2, 3)), 32).astype(np.float32)
        depth, size = windows.shape[1], np.array(windows.shape[2:])
        self.weights_ = []
        for side, stride, filters, pool in layers:
            fan_in = side * side * depth
            self.weights_.append(
                random.standard_normal((fan_in, filters), np.float32) / fan_in**0.5
            )
            self.weights_.append(np.zeros(filters, np.float32))
            depth, size = filters, ((size - side) // stride + 1) // pool
        self.weights_.append(np.zeros((depth * size.prod(), outputs), np.float32))
        self.weights_.append(np.zeros(outputs, np.float32))
        return self

    def predict(self, windows: Array) -> Array:
        outputs = np.empty((len(windows), len(self.weights_[-1])), np.float32)
        for start in range(0, len(windows), BATCH):
            outputs[start : start + BATCH] = self.forward(windows[start : start + BATCH])[0]
        return outputs

    def forward(self, windows: Array) -> tuple[Array, list[Trace]]:
        values = _standardise(np.ascontiguousarray(windows), self.mean_, self.gain_)
        traces = []
        for index, (side, stride, _, pool) in enumerate(self.layers_):
            filters, biases = self.weights_[2 * index : 2 * index + 2]
            patches = _patches(values, side, stride)
            responses = _as_rows(patches, 3) @ filters
            responses = responses.reshape(*patches.shape[:3], len(biases))
            traces.append(Trace(values.shape, patches, responses, _pool(responses, biases, pool)))
            values = traces[-1].output
        return _as_rows(values, 1) @ self.weights_[-2] + self.weights_[-1], traces

    def backward(self, slopes: Array, traces: list[Trace]) -> list[Array]:
        """The loss's gradient for each of `weights_`, from its gradient for the outputs."""
        gradients = [(slopes.T @ _as_rows(traces[-1].output, 1)).T, slopes.sum(axis=0)]
        slopes = slopes @ self.weights_[-2].T
        for index, trace in reversed(list(enumerate(traces))):
            _, stride, _, pool = self.layers_[index]
            filters, biases = self.weights_[2 * index : 2 * index + 2]
            slopes = slopes.reshape(trace.output.shape)
            slopes, of_biases = _unpool(slopes, trace.responses, biases, trace.output, pool)
            slopes = _as_rows(slopes, 3)
            gradients = [_as_rows(trace.patches, 3).T @ slopes, of_biases, *gradients]
            if index:
                of_patches = (slopes @ filters.T).reshape(trace.patches.shape)
                slopes = _sum_patches(of_patches, trace.input_shape, stride)
        return gradients


class Adam:
    """Kingma and Ba's optimiser, with decoupled weight decay. It changes `weights` in place."""

    def __init__(self, weights: list[Array]) -> None:
        self.weights = weights
        self.moments = [np.zeros((2, array.size), np.float32) for array in weights]
        self.steps = 0

    def step(self, gradients: list[Array], rate: float) -> None:
        self.steps += 1
        for array, gradient, moments in zip(self.weights, gradients, self.moments, strict=True):
            stride = rate * min(1, USUAL_FAN_IN / len(array)) ** 0.5
            decay = rate * WEIGHT_DECAY * (array.ndim > 1)
            _adam(array.reshape(-1), gradient.ravel(), moments, self.steps, stride, decay)


def _as_rows(values: Array, row_axes: int) -> Array:
    return values.reshape(np.prod(values.shape[:row_axes]), -1)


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


@kernel
def _patches(values: Array, side: int, stride: int) -> Array:
    count, height, width, depth = values.shape
    if side < 1 or stride < 1:
        raise ValueError("The model is damaged: a layer has no size.")
    rows, columns = (height - side) // stride + 1, (width - side) // stride + 1
    lines = values.reshape(count, height, width * depth)
    patches = np.empty((count, rows, columns, side, side * depth), np.float32)
    for window in range(count):
        for y in range(rows):
            for x in range(columns):
                start = np.uint64(x * stride * depth)
                for line in range(side):
                    for k in range(side * depth):
                        value = lines[window, y * stride + line, start + np.uint64(k)]
                        patches[window, y, x, line, k] = value
    return patches


@kernel
def _sum_patches(patches: Array, shape: tuple[int, ...], stride: int) -> Array:
    """The transpose of `_patches`: each is added back where it was taken."""
    count, height, width, depth = shape
    _, rows, columns, side, length = patches.shape
    lines = np.zeros((count, height, width * depth), np.float32)
    for window in range(count):
        for y in range(rows):
            for x in range(columns):
                start = np.uint64(x * stride * depth)
                for line in range(side):
                    for k in range(length):
                        value = patches[window, y, x, line, k]
                        lines[window, y * stride + line, start + np.uint64(k)] += value
    return lines.reshape(shape)


@kernel
def _pool(responses: Array, biases: Array, pool: int) -> Array:
    """The largest of zero and each `pool` x `pool` block of the biased responses."""
    count, rows, columns, depth = responses.shape
    pooled = np.zeros((count, rows // pool, columns // pool, depth), np.float32)
    for window in range(count):
        for y in range(pooled.shape[1] * pool):
            for x in range(pooled.shape[2] * pool):
                row, column = np.uint32(y) // np.uint32(pool), np.uint32(x) // np.uint32(pool)
                for k in range(depth):
                    value = responses[window, y, x, k] + biases[k]
                    pooled[window, row, column, k] = max(pooled[window, row, column, k], value)
    return pooled


@kernel
def _unpool(
    slopes: Array, responses: Array, biases: Array, pooled: Array, pool: int
) -> tuple[Array, Array]:
    """Hand each slope to the response that won its block. Also gives the biases' gradient."""
    count, rows, columns, depth = pooled.shape
    of_responses, of_biases = np.zeros_like(responses), np.zeros_like(biases)
    for window in range(count):
        for y in range(rows * pool):
            for x in range(columns * pool):
                row, column = np.uint32(y) // np.uint32(pool), np.uint32(x) // np.uint32(pool)
                for k in range(depth):
                    won = responses[window, y, x, k] + biases[k] == pooled[window, row, column, k]
                    slope = slopes[window, row, column, k] * np.float32(won)
                    of_responses[window, y, x, k] = slope
                    of_biases[k] += slope
    return of_responses, of_biases


@kernel
def _adam(
    weights: Array, gradient: Array, moments: Array, steps: int, stride: float, decay: float
) -> None:
    mean, square = moments[0], moments[1]
    step = np.float32(stride * np.sqrt(1 - 0.99**steps) / (1 - 0.9**steps))
    kept = np.float32(1 - decay)
    for index in range(len(weights)):
        # The tiny term keeps an idle weight's moments from becoming denormal, which is slow.
        slope = gradient[index] + np.float32(1e-15)
        mean[index] += np.float32(0.1) * (slope - mean[index])
        square[index] += np.float32(0.01) * (slope * slope - square[index])
        change = step * mean[index] / (np.sqrt(square[index]) + np.float32(1e-7))
        weights[index] = kept * weights[index] - change
