"""A linear SVM for sets too large for a Gram matrix: dual coordinate descent (Hsieh et al. 2008).

scikit-learn has this method too, but first copies the data to a sparse form four times its size.
"""

import numpy as np

from hoglab.arrays import Array
from hoglab.compiled import kernel

TOLERANCE = 0.02
MAX_PASSES = 300
"""A limit on the work, in passes over all the samples."""


def fit_linear_svm(vectors: Array, signs: Array, costs: Array) -> tuple[Array, float]:
    """Weights and bias that minimise |w|^2 / 2 plus the hinge losses weighted by `costs`."""
    vectors = np.ascontiguousarray(vectors, np.float32)
    mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    weights, bias = _descend(vectors, mean, signs.astype(np.float64), costs.astype(np.float64))
    return weights, float(bias - weights @ mean)


@kernel
def _descend(vectors: Array, mean: Array, signs: Array, costs: Array) -> tuple[Array, float]:
    """Centring speeds convergence. The bias is the weight of one more, constant, feature."""
    count, width = vectors.shape
    norms = np.array([np.sum((vectors[row] - mean) ** 2) for row in range(count)])
    bias_norm = max(norms.mean(), 1e-12)
    weights, bias = np.zeros(width, np.float32), 0.0
    alphas = np.zeros(count)
    active, size = np.arange(count), count
    np.random.seed(0)  # noqa: NPY002 (Numba's own generator, one for each thread)
    visits, slack = 0, np.inf
    while visits < MAX_PASSES * count:
        np.random.shuffle(active[:size])  # noqa: NPY002
        visits += size
        worst, kept, saw_all = 0.0, 0, size == count
        for place in range(size):
            row = active[place]
            vector = vectors[row]
            decision = np.float32(0)
            for index in range(width):
                decision += weights[index] * (vector[index] - mean[index])
            slope = signs[row] * (decision + bias) - 1
            at_bound = (alphas[row] == 0 and slope > 0) or (alphas[row] == costs[row] and slope < 0)
            if at_bound and abs(slope) > slack:
                continue  # Far from the margin: left out until the others settle.
            active[place], active[kept] = active[kept], row
            kept += 1
            if not at_bound:
                worst = max(worst, abs(slope))
                alpha = min(max(alphas[row] - slope / (norms[row] + bias_norm), 0.0), costs[row])
                step = np.float32((alpha - alphas[row]) * signs[row])
                alphas[row] = alpha
                bias += float(step) * bias_norm
                for index in range(width):
                    weights[index] += step * (vector[index] - mean[index])
        size, slack = kept, worst
        if worst < TOLERANCE:
            if saw_all:
                break
            size, slack = count, np.inf
    return weights, bias
