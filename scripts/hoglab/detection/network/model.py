"""The network: a pretrained backbone, a top-down feature pyramid, and a head at each stride."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from hoglab.arrays import Array
from hoglab.deep.backbones import Backbone
from hoglab.deep.tracing import trace
from hoglab.detection.network.scan import MAX_STRIDE, PADDING
from hoglab.errors import InputError

WIDTH = 64
TRAINED_STAGES = 2
"""Only the backbone's last stages learn. The others are general, and the slowest to train."""
PRIOR = 0.01
"""What every score starts at."""
BOX_GAIN = 0.3
"""Boxes need finer steps than scores."""
LUMA = (0.299, 0.587, 0.114)


class Network(nn.Module):
    """For each cell of each stride, gives a score for every class and one box."""

    def __init__(self, backbone: Backbone, classes: int, strides: list[int], colour: bool) -> None:
        super().__init__()
        self.backbone, self.strides = _stages(backbone, strides), strides
        _prepare_for_fine_tuning(self.backbone, strides[-1] // 2**TRAINED_STAGES, colour)
        widths = self.backbone.feature_info.channels()[-len(strides) :]
        self.laterals = nn.ModuleList(_convolution(width, WIDTH) for width in widths)
        self.mixers = nn.ModuleList(Block() for _ in widths)
        self.heads = nn.ModuleList(Block() for _ in widths)
        self.classify = _output(classes, math.log(PRIOR))
        self.classify_mirrored = _output(classes)
        self.regress = _output(4)

    def forward(self, pixels: Tensor, mirrored: Tensor | None = None) -> tuple[Tensor, ...]:
        """From (images, height, width, 3) pixels, with sides that are multiples of 32.

        Gives (images, cells, classes) logits; (images, cells, 4) corners, as left, top, right and
        bottom; and (cells, 3) cells, as x, y and stride. Images marked as `mirrored` get a
        correction to their logits, so that a mirrored 2 need not be taken for a 2.
        """
        stages = self.backbone((pixels - PADDING).permute(0, 3, 1, 2))[-len(self.strides) :]
        coarser, vectors, grids = None, [], []
        for level in reversed(range(len(stages))):
            merged = self.laterals[level](stages[level])
            if coarser is not None:
                merged = merged + nn.functional.interpolate(coarser, scale_factor=2.0)
            coarser = self.mixers[level](merged)
            vectors.append(self.heads[level](coarser).permute(0, 2, 3, 1).flatten(1, 2))
            grids.append(_cells(merged) * self.strides[level])
        features, cells = torch.cat(vectors, 1).float(), torch.cat(grids)
        with torch.autocast(features.device.type, enabled=False):  # Boxes need the precision.
            features = nn.functional.layer_norm(features, [WIDTH])
            logits = self.classify(features)
            if mirrored is not None:
                logits = logits + mirrored[:, None, None] * self.classify_mirrored(features)
            reach = 2 * cells[:, 2:] * (BOX_GAIN * self.regress(features)).clamp(-5, 5).exp()
        corners = torch.cat([cells[:, :2] - reach[..., :2], cells[:, :2] + reach[..., 2:]], 2)
        return logits, corners, cells


class OneImage(nn.Module):
    """The network as a scan calls it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.network(pixels[None])


class Block(nn.Sequential):
    """A residual block: a depthwise convolution, then two pointwise ones."""

    def __init__(self) -> None:
        depthwise = _convolution(WIDTH, WIDTH, 3, groups=WIDTH)
        expand, project = _convolution(WIDTH, 2 * WIDTH), nn.Conv2d(2 * WIDTH, WIDTH, 1)
        super().__init__(depthwise, expand, nn.ReLU(inplace=True), project)

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class InFloat32(nn.Sequential):
    def forward(self, features: Tensor) -> Tensor:
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float()).to(features.dtype)


def new_network(
    backbone: Backbone, classes: int, strides: list[int], colour: bool, seed: int
) -> Network:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return Network(backbone, classes, strides, colour).eval()


def traced(network: Network) -> Array:
    """As the bytes of a `Graph` for one image of any size."""
    example = np.zeros((2 * MAX_STRIDE, 3 * MAX_STRIDE, 3), np.float32)
    outputs = ["logits", "corners", "cells"]
    return trace(OneImage(network).cpu(), example, outputs, {0: "height", 1: "width"})


def _stages(backbone: Backbone, strides: list[int]) -> Any:
    """The backbone up to the last of these strides, as a module that gives a map for each."""
    # Unlike timm's usual wrapper, its "getter" deletes the layers after the last stage asked for.
    shortened = {"feature_cls": "getter", "out_indices": tuple(range(-1 - len(strides), -1))}
    stages = backbone.build(features_only=True, **shortened if strides[-1] < MAX_STRIDE else {})
    if stages.feature_info.reduction()[-len(strides) :] != strides:
        raise InputError(
            f"The backbone {backbone.origin.name} has no stages at strides {strides[0]} to "
            f"{MAX_STRIDE}. Name a convolutional one, such as a MobileNet or a ResNet."
        )
    return stages


def _convolution(inputs: int, outputs: int, side: int = 1, groups: int = 1) -> nn.Conv2d:
    layer = nn.Conv2d(inputs, outputs, side, padding=side // 2, groups=groups)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    nn.init.zeros_(layer.bias)
    return layer


def _output(outputs: int, start: float = 0.0) -> nn.Linear:
    layer = nn.Linear(WIDTH, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.constant_(layer.bias, start)
    return layer


def _cells(features: Tensor) -> Tensor:
    """(cells, 3) x, y and 1, in strides, row by row."""
    down, across = (torch.arange(side, device=features.device) for side in features.shape[2:])
    ys, xs = torch.meshgrid(down + 0.5, across + 0.5, indexing="ij")
    return torch.stack([xs, ys, torch.ones_like(xs)], 2).flatten(0, 1)


@torch.no_grad()
def _prepare_for_fine_tuning(backbone: Any, frozen_stride: int, colour: bool) -> None:
    """Fold every normalisation into a convolution, and freeze what is slow to train.

    With few photos, fixed batch statistics are also far more accurate than learnt ones.
    """
    side = 2 * MAX_STRIDE
    calls = _calls(backbone, torch.zeros(1, 3, side, side))
    backbone.requires_grad_(False)
    for (name, layer, _, output), (next_name, after, given, _) in zip(
        calls, [*calls[1:], calls[0]], strict=True
    ):
        if not isinstance(layer, nn.Conv2d):
            continue
        if isinstance(after, nn.BatchNorm2d) and given is output:
            layer.weight, layer.bias = nn.utils.fuse_conv_bn_weights(
                *(layer.weight, layer.bias, after.running_mean, after.running_var),
                *(after.eps, after.weight, after.bias),
            )
            backbone.set_submodule(next_name, getattr(after, "act", nn.Identity()))
        # On a CPU, a depthwise filter's gradient can cost 50 times its forward pass. So does its
        # input's, if it has a stride and is in bfloat16.
        layer.requires_grad_(side / output.shape[-1] > frozen_stride and layer.groups == 1)
        if layer.groups > 1 and layer.stride != (1, 1):
            backbone.set_submodule(name, InFloat32(layer))
    _take_pixels(calls[0][1], backbone.pretrained_cfg, colour)


def _calls(backbone: Any, example: Tensor) -> list[tuple[str, Any, Tensor, Tensor]]:
    """The name, layer, input and output of each convolution and batch norm, as they are run."""
    names = {layer: name for name, layer in backbone.named_modules()}
    calls = []

    def note(layer: Any, inputs: tuple[Tensor], output: Tensor) -> None:
        calls.append((names[layer], layer, inputs[0], output))

    layers = [layer for layer in names if isinstance(layer, nn.Conv2d | nn.BatchNorm2d)]
    hooks = [layer.register_forward_hook(note) for layer in layers]
    backbone(example)
    for hook in hooks:
        hook.remove()
    return calls


def _take_pixels(first: nn.Conv2d, config: dict[str, Any], colour: bool) -> None:
    """Make the first layer standardise its own input, and perhaps turn it grey."""
    mean, spread = (255 * torch.tensor(config[key]).view(3, 1, 1) for key in ("mean", "std"))
    first.weight /= spread
    shift = (first.weight * (PADDING - mean)).sum((1, 2, 3))
    first.bias = nn.Parameter(shift if first.bias is None else shift + first.bias, False)
    if not colour:
        first.weight[:] = first.weight.sum(1, keepdim=True) * torch.tensor(LUMA).view(3, 1, 1)
