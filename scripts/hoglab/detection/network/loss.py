"""Which cells should find which object, and how wrong the network's answers are.

Cells are assigned as in TOOD (Feng et al. 2021): an object goes to those that already find it
best. Scores learn the IoU of their box under the quality focal loss (Li et al. 2020), and boxes
learn under the generalised IoU loss (Rezatofighi et al. 2019).
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from hoglab.data.photos import ANY_CLASS

CELLS_PER_OBJECT = 9
CENTRE_RADIUS = 2.5
"""In strides. Cells further from an object's centre are never assigned to it."""
SCORE_POWER, IOU_POWER = 0.5, 4
BOX_WEIGHT = 2.0


class Targets(NamedTuple):
    """The labelled boxes of a batch, in one list."""

    corners: Tensor
    """(N, 4) left, top, right and bottom."""
    labels: Tensor
    images: Tensor
    """(N,) the index of each box's image in the batch."""


def detection_losses(
    logits: Tensor, corners: Tensor, cells: Tensor, objects: Targets, ignored: Targets
) -> tuple[Tensor, Tensor, Tensor]:
    """The summed class loss, the summed box loss, and the summed targets to divide both by.

    `logits` (images, cells, classes), `corners` (images, cells, 4) and `cells` (cells, 3) are
    the network's outputs.
    """
    owner, cell, quality = assign(logits, corners, cells, objects)
    image, label = objects.images[owner], objects.labels[owner]
    wanted = torch.zeros_like(logits)
    wanted[image, cell, label] = quality
    counts = (wanted > 0) | ~_covered(logits, cells, ignored)
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    class_loss = (entropy * (logits.sigmoid() - wanted).square() * counts).sum()
    _, generalised = overlaps(corners[image, cell], objects.corners[owner])
    return class_loss, BOX_WEIGHT * (quality * (1 - generalised)).sum(), quality.sum()


@torch.no_grad()
def assign(
    logits: Tensor, corners: Tensor, cells: Tensor, objects: Targets
) -> tuple[Tensor, Tensor, Tensor]:
    """For each positive: the indices of its object and its cell, and the score it should give."""
    centres = (objects.corners[:, None, :2] + objects.corners[:, None, 2:]) / 2
    halves = centres - objects.corners[:, None, :2]
    strides = cells[:, 2:]
    # An object thinner than a cell of the finest stride still gets the nearest ones.
    reach = halves.clamp(min=strides.min() / 2).minimum(CENTRE_RADIUS * strides)
    owner, cell = ((cells[:, :2] - centres).abs() <= reach).all(dim=2).nonzero(as_tuple=True)
    image = objects.images[owner]
    iou, _ = overlaps(corners[image, cell], objects.corners[owner])
    fit = logits[image, cell, objects.labels[owner]].sigmoid() ** SCORE_POWER * iou**IOU_POWER

    table = logits.new_zeros(len(centres), len(cells)).index_put_((owner, cell), fit)
    chosen = fit >= table.topk(CELLS_PER_OBJECT).values[owner, -1]
    # A cell that two objects want goes to the one that it overlaps more.
    chosen &= iou >= _group_maximum(iou * chosen, image * len(cells) + cell)
    owner, cell, iou, fit = owner[chosen], cell[chosen], iou[chosen], fit[chosen]
    share = fit / _group_maximum(fit, owner).clamp(min=1e-30)
    return owner, cell, share * _group_maximum(iou, owner)


def overlaps(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """The IoU and the generalised IoU of each pair of (N, 4) corners."""
    lesser, greater = first.minimum(second), first.maximum(second)
    shared, hull = _area(greater[:, :2], lesser[:, 2:]), _area(lesser[:, :2], greater[:, 2:])
    union = _area(first[:, :2], first[:, 2:]) + _area(second[:, :2], second[:, 2:]) - shared
    return shared / union, shared / union - (hull - union) / hull


def _area(starts: Tensor, stops: Tensor) -> Tensor:
    width, height = (stops - starts).clamp(min=0).unbind(1)
    return width * height


def _group_maximum(values: Tensor, groups: Tensor) -> Tensor:
    """For each value, the greatest in its group."""
    distinct, group = groups.unique(return_inverse=True)
    return values.new_zeros(len(distinct)).scatter_reduce_(0, group, values, "amax")[group]


def _covered(logits: Tensor, cells: Tensor, ignored: Targets) -> Tensor:
    """(images, cells, classes): whether a cell's centre lies in an ignored box of that class."""
    centres, corners = cells[:, :2], ignored.corners[:, None]
    inside = ((centres >= corners[..., :2]) & (centres <= corners[..., 2:])).all(dim=2)
    box, cell = inside.nonzero(as_tuple=True)
    images, count, classes = logits.shape
    covered = logits.new_zeros((images, count, classes + 1), dtype=torch.bool)
    covered[ignored.images[box], cell, ignored.labels[box]] = True  # ANY_CLASS is the last column.
    return covered[..., :classes] | covered[..., ANY_CLASS, None]
