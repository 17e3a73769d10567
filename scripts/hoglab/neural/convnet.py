"""A convolutional network's forward pass and back-propagation.

Values are float32 (N, rows, columns, depth). A convolution is one matrix product, on patches laid
out as rows (im2col). There is no padding.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel


class Layer(NamedTuple):
    side: int
    stride: int
    filters: int
    pool: int = 1
    """The side of the max-pooling that follows a ReLU."""

    def output_size(self, size: Array) -> Array:
        return ((size - self.side) // self.stride + 1) // self.pool


class Trace(NamedTuple):
    """What one layer computed, which its gradient needs."""

    input_shape: tuple[int, ...]
    patches: Array
    responses: Array
    output: Array


class ConvNet(NamedTuple):
    """Convolutional layers, then linear outputs."""

    layers: Sequence[Layer]
    weights: Sequence[Array]
    """Each layer's (inputs, filters) matrix and its biases, and then those of the outputs."""
    activation: Literal["relu", "tanh"] = "relu"

    def convolve(self, values: Array) -> list[Trace]:
        """The forward pass through the layers alone."""
        traces = []
        for index, (side, stride, _, pool) in enumerate(self.layers):
            filters, biases = self.weights[2 * index : 2 * index + 2]
            patches = _patches(values, side, stride)
            responses = (_as_rows(patches, 3) @ filters).reshape(*patches.shape[:3], len(biases))
            if self.activation == "relu":
                output = _pool(responses, biases, pool)
            else:
                output = np.tanh(responses + biases)
            traces.append(Trace(values.shape, patches, responses, output))
            values = output
        return traces

    def forward(self, values: Array) -> tuple[Array, list[Trace]]:
        traces = self.convolve(values)
        return _as_rows(traces[-1].output, 1) @ self.weights[-2] + self.weights[-1], traces

    def backward(self, gradient: Array, traces: list[Trace]) -> list[Array]:
        """The loss's gradient for each of `weights`, from its gradient for the outputs."""
        gradients = [(gradient.T @ _as_rows(traces[-1].output, 1)).T, gradient.sum(axis=0)]
        gradient = gradient @ self.weights[-2].T
        for index, trace in reversed(list(enumerate(traces))):
            _, stride, _, pool = self.layers[index]
            filters, biases = self.weights[2 * index : 2 * index + 2]
            gradient = gradient.reshape(trace.output.shape)
            if self.activation == "relu":
                gradient, for_biases = _unpool(
                    gradient, trace.responses, biases, trace.output, pool
                )
            else:
                gradient = gradient * (1 - trace.output * trace.output)
                for_biases = _as_rows(gradient, 3).sum(axis=0)
            gradient = _as_rows(gradient, 3)
            gradients = [_as_rows(trace.patches, 3).T @ gradient, for_biases, *gradients]
            if index:
                for_patches = (gradient @ filters.T).reshape(trace.patches.shape)
                gradient = _sum_patches(for_patches, trace.input_shape, stride)
        return gradients


def softmax(logits: Array) -> Array:
    """Each row as probabilities."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _as_rows(values: Array, row_axes: int) -> Array:
    return values.reshape(np.prod(values.shape[:row_axes]), -1)


@kernel
def _patches(values: Array, side: int, stride: int) -> Array:
    """(N, rows, columns, side, side x depth): what the filters cover at each position."""
    count, height, width, depth = values.shape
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
    gradient: Array, responses: Array, biases: Array, pooled: Array, pool: int
) -> tuple[Array, Array]:
    """The gradients for the responses, of which only a block's winner has one, and the biases."""
    count, rows, columns, depth = pooled.shape
    for_responses, for_biases = np.zeros_like(responses), np.zeros_like(biases)
    for window in range(count):
        for y in range(rows * pool):
            for x in range(columns * pool):
                row, column = np.uint32(y) // np.uint32(pool), np.uint32(x) // np.uint32(pool)
                for k in range(depth):
                    won = responses[window, y, x, k] + biases[k] == pooled[window, row, column, k]
                    share = gradient[window, row, column, k] * np.float32(won)
                    for_responses[window, y, x, k] = share
                    for_biases[k] += share
    return for_responses, for_biases
