"""Grey images that arrive flattened, as the rows of a matrix."""

from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.errors import InputError


def as_intensities(matrix: Array, pixels: dict[str, Any]) -> Array:
    """The rows as the `intensity` feature has them: row by row, and from 0 to 1.

    `pixels` is the key of that name in a source of vectors.
    """
    width, height = pixels["size"]
    if matrix.shape[1] != width * height:
        raise InputError(
            f"The feature '{pixels['feature']}' has {matrix.shape[1]} values a row, but "
            f"{width}x{height} pixels are {width * height}. Correct `pixels.size`."
        )
    if matrix.min() < 0 or matrix.max() > 255:
        raise InputError(
            f"The feature '{pixels['feature']}' runs from {matrix.min():g} to {matrix.max():g}, "
            "but pixels run from 0 to 1 or to 255. Rescale it, or remove `pixels`."
        )
    if pixels.get("order", "columns") == "columns":
        matrix = matrix.reshape(-1, width, height).swapaxes(1, 2).reshape(matrix.shape)
    return matrix if matrix.max() <= 1 else matrix / np.float32(255)
