"""From a PyTorch module to an ONNX graph."""

import io
import warnings

import numpy as np
import torch

from hoglab.arrays import Array
from hoglab.deep.graph import OPSET


def trace(
    module: torch.nn.Module, example: Array, outputs: list[str], free_axes: dict[int, str]
) -> Array:
    """The bytes for a `Graph`, whose input `pixels` may differ from `example` in the free axes."""
    file = io.BytesIO()
    # PyTorch's newer exporter needs another library, and compiles the module first, which is slow.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            (torch.from_numpy(example),),
            file,
            dynamo=False,
            opset_version=OPSET,
            input_names=["pixels"],
            output_names=outputs,
            dynamic_axes={"pixels": free_axes},
        )
    return np.frombuffer(file.getvalue(), np.uint8)
