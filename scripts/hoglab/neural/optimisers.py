"""Gradient descent's update rules. They change float32 weights in place."""

from collections.abc import Sequence

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel


class Adam:
    """Kingma and Ba 2015, with decoupled weight decay for matrices (AdamW)."""

    def __init__(
        self, weights: Sequence[Array], scales: Sequence[float], beta2: float, decay: float = 0
    ) -> None:
        """`scales` multiply the learning rate, one for each array of `weights`."""
        self.weights, self.scales, self.beta2, self.decay = weights, scales, beta2, decay
        self.moments = [np.zeros((2, array.size), np.float32) for array in weights]
        self.steps = 0

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        self.steps += 1
        unbias = (1 - self.beta2**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for array, gradient, moments, scale in zip(
            self.weights, gradients, self.moments, self.scales, strict=True
        ):
            kept = 1 - rate * self.decay * (array.ndim > 1)
            factors = np.array([rate * scale * unbias, kept, 1 - self.beta2], np.float32)
            _adam(array.reshape(-1), gradient.ravel(), moments, factors)


class Muon:
    """Jordan et al. 2024: Nesterov momentum, orthogonalised so that weak directions move too."""

    def __init__(self, matrices: Sequence[Array], scale: float, decay: float) -> None:
        """`scale` multiplies the learning rate."""
        self.matrices, self.scale, self.decay = matrices, scale, decay
        self.momenta = [np.zeros_like(matrix) for matrix in matrices]

    def step(self, gradients: Sequence[Array], rate: float) -> None:
        rate = float(rate * self.scale)
        for matrix, gradient, momentum in zip(self.matrices, gradients, self.momenta, strict=True):
            momentum *= 0.9
            momentum += gradient + 1e-15  # An idle unit's would become denormal, which is slow.
            matrix *= 1 - rate * self.decay
            matrix -= rate * orthogonalised(gradient + 0.9 * momentum)


def orthogonalised(matrix: Array) -> Array:
    """With its singular values brought near 1, by Newton-Schulz steps on its Gram matrix."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    gram = matrix.T @ matrix
    factor = identity = np.eye(len(gram), dtype=matrix.dtype)
    for _ in range(4):
        step = 3.4445 * identity + gram @ (2.0315 * gram - 4.775 * identity)
        factor, gram = factor @ step, step @ gram @ step
    return matrix @ factor


@kernel
def _adam(weights: Array, gradients: Array, moments: Array, factors: Array) -> None:
    mean, square = moments[0], moments[1]
    step, kept, renewal = factors
    for index in range(len(weights)):
        # The tiny term keeps an idle weight's moments from becoming denormal, which is slow.
        gradient = gradients[index] + np.float32(1e-15)
        mean[index] += np.float32(0.1) * (gradient - mean[index])
        square[index] += renewal * (gradient * gradient - square[index])
        change = step * mean[index] / (np.sqrt(square[index]) + np.float32(1e-7))
        weights[index] = kept * weights[index] - change
