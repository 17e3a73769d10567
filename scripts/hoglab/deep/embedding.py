"""A backbone as one ONNX graph, from an image to its embedding."""

from typing import Any

import numpy as np
import torch
from torch.nn.functional import normalize

from hoglab.arrays import Array
from hoglab.deep.assembly import assemble
from hoglab.deep.backbones import Backbone
from hoglab.deep.tracing import trace
from hoglab.errors import SIGNS_OF_DAMAGE, InputError

# The resizing is Pillow's bicubic one, which timm trains with. timm then keeps only the middle of
# an image, but what tells a user's classes apart may lie anywhere.
_STEPS = """
<ir_version: 8, opset_import: ["" : 18, "hoglab" : 1]>
embed (uint8[height, width, 3] image) => (float[length] embedding)
<int64[1] batch_axis = {0}, int64[1] flat = {-1}, float black = {0}, float white = {255}>
{
    exact = Cast<to = 1>(image)
    planes = Transpose<perm = [2, 0, 1]>(exact)
    batch = Unsqueeze(planes, batch_axis)
    resized = Resize<mode = "cubic", cubic_coeff_a = -0.5, antialias = 1, exclude_outside = 1>(
        batch, , , input_shape
    )
    clipped = Clip(resized, black, white)
    centred = Sub(clipped, mean)
    standardised = Div(centred, std)
    pooled = hoglab.Network(standardised)
    vector = Reshape(pooled, flat)
    embedding = LpNormalization(vector)
}
"""


class _WithPatchMean(torch.nn.Module):
    """A transformer's class token beside the mean of its patch tokens, as DINOv2 is evaluated.

    The token describes an image's subject, and the mean all of it, which helps with scenes.
    """

    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Any) -> Any:
        tokens = self.network.forward_features(pixels)
        patch_mean = tokens[:, self.network.num_prefix_tokens :].mean(dim=1)
        return torch.cat([normalize(self.network.forward_head(tokens)), normalize(patch_mean)], 1)


def embedding_graph(backbone: Backbone, side: int) -> Array:
    """The bytes for a `Graph`. It takes uint8 RGB of any size, and gives a vector of length 1."""
    network, shape = backbone.build(num_classes=0), (1, 3, side, side)
    trained = network.pretrained_cfg
    try:
        if trained.get("fixed_input_size"):  # timm resamples its position embeddings.
            network = backbone.build(num_classes=0, img_size=side)
        if hasattr(network, "num_prefix_tokens") and getattr(network, "global_pool", "") == "token":
            network = _WithPatchMean(network)
        traced = trace(network, np.zeros(shape, np.float32), ["pooled"], free_axes={})
    except (AssertionError, *SIGNS_OF_DAMAGE) as error:
        raise InputError(
            f"The backbone {backbone.origin.name} cannot be made an ONNX graph for images of "
            f"{side} px ({error.__cause__ or error!r:.200}). Set `side` to "
            f"{trained['input_size'][-1]}, which it was trained at, or name another `model`."
        ) from error
    mean, std = (255 * np.float32(trained[key]) for key in ("mean", "std"))
    constants = {"input_shape": shape, "mean": mean.reshape(-1, 1, 1), "std": std.reshape(-1, 1, 1)}
    return np.frombuffer(assemble(_STEPS, traced, constants, metadata={}), np.uint8)
