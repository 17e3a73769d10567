"""Training the `network` scorer from real weights, on generated photos."""

import numpy as np
import pytest
import torch
import torchvision.ops

from detection.toy_photos import write_several_classes
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet
from hoglab.deep.backbones import Backbone
from hoglab.deep.graph import Graph
from hoglab.detection.network import training
from hoglab.detection.network.loss import Targets, assign, detection_losses, overlaps
from hoglab.detection.network.model import OneImage, _cells, new_network, traced
from hoglab.detection.network.optimiser import orthogonalised
from hoglab.detection.network.scan import PADDING
from hoglab.detection.network.scorer import NetworkScorer


@pytest.fixture(scope="module")
def backbone():
    return Backbone.find(NetworkScorer.backbone)


def targets(*rows):
    """From rows of left, top, right, bottom and label, all in one image."""
    table = torch.tensor(rows).reshape(-1, 5)
    return Targets(table[:, :4].float(), table[:, 4].long(), torch.zeros(len(table), dtype=int))


def untrained_outputs(classes=2):
    cells = _cells(torch.zeros(1, 1, 8, 8)) * 8
    corners = torch.cat([cells[:, :2] - 12, cells[:, :2] + 12], 1)[None]
    return torch.zeros(1, 64, classes, requires_grad=True), corners, cells


@torch.no_grad()
def test_folding_leaves_the_backbones_features_as_they_were(backbone):
    original = backbone.build(features_only=True)
    folded = new_network(backbone, 1, [8, 16, 32], True, 0)
    assert not any(isinstance(layer, torch.nn.BatchNorm2d) for layer in folded.modules())
    pixels = torch.rand(1, 3, 128, 128, generator=torch.Generator().manual_seed(0)) * 255
    mean, spread = (255 * torch.tensor(original.pretrained_cfg[key]) for key in ("mean", "std"))
    standardised = (pixels - mean[:, None, None]) / spread[:, None, None]
    expected, found = original(standardised)[2], folded.backbone(pixels - PADDING)[2]
    # The first layer now pads with grey, which shows at the edges.
    torch.testing.assert_close(found[..., 2:, 2:], expected[..., 2:, 2:], atol=5e-3, rtol=1e-3)


@torch.no_grad()
def test_without_the_last_stage_the_network_is_smaller_and_trains_an_earlier_one(backbone):
    whole, short = (new_network(backbone, 1, each, True, 0) for each in ([16, 32], [16]))
    assert 3 * len(traced(short)) < len(traced(whole))
    at_stride_8 = [each.blocks[1][0].conv.weight for each in (whole.backbone, short.backbone.model)]
    assert [weights.requires_grad for weights in at_stride_8] == [False, True]


@torch.no_grad()
@pytest.mark.parametrize("strides", [[4, 8, 16, 32], [8, 16]])
def test_the_graph_gives_what_pytorch_gives_at_another_size(backbone, strides):
    network = new_network(backbone, 3, strides, False, 0)
    for layer in network.classify, network.regress:
        torch.nn.init.normal_(layer.weight, std=1e-3)
    pixels = np.random.default_rng(0).uniform(0, 255, (160, 32, 3)).astype(np.float32)
    expected = OneImage(network)(torch.from_numpy(pixels))
    for found, wanted in zip(Graph(traced(network)).run(pixels), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-2)


def test_overlaps_agree_with_torchvision():
    boxes = torch.rand(2, 200, 4, generator=torch.Generator().manual_seed(0))
    boxes[..., 2:] += boxes[..., :2]
    iou, generalised = overlaps(*boxes)
    torch.testing.assert_close(iou, torchvision.ops.box_iou(*boxes).diag())
    torch.testing.assert_close(generalised, torchvision.ops.generalized_box_iou(*boxes).diag())


def test_every_object_gets_cells_of_its_own_however_thin():
    objects = targets([8, 8, 32, 32, 0], [14, 8, 40, 32, 0], [47, 10, 49, 60, 1], [1, 55, 4, 58, 1])
    owner, cell, quality = assign(*untrained_outputs(), objects)
    assert set(owner.tolist()) == {0, 1, 2, 3} and len(set(cell.tolist())) == len(cell)
    assert quality[owner == 0].max() == 1


@pytest.mark.parametrize(("label", "taught"), [(-1, [False, False]), (1, [True, False])])
def test_an_ignored_region_teaches_nothing_of_its_class(label, taught):
    outputs = untrained_outputs()
    detection_losses(*outputs, targets(), targets([0, 0, 64, 32, label]))[0].backward()
    gradients = outputs[0].grad[0]
    assert gradients[:32].any(dim=0).tolist() == taught and gradients[32:].all()


def test_orthogonalising_keeps_the_directions_and_evens_their_sizes():
    matrix = torch.randn(96, 24, generator=torch.Generator().manual_seed(0)) * torch.arange(1, 25)
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    in_own_directions = left.T @ orthogonalised(matrix, torch.float32) @ right.T
    torch.testing.assert_close(in_own_directions, torch.eye(24), atol=0.35, rtol=0)


def test_neither_a_kill_nor_the_number_of_threads_changes_the_model(
    backbone, tmp_path, monkeypatch
):
    photos = write_several_classes(tmp_path / "photos", 6)
    data = TrainingSet(photos, [], [ObjectShape(1, 16, 40)], ["cross", "bar", "dot"])

    def train(threads, checkpoint, steps_to_live=99):
        def counted(steps, *_):
            for count, step in enumerate(steps):
                if count == steps_to_live:
                    raise KeyboardInterrupt
                yield step

        monkeypatch.setattr(training, "progress", counted)
        monkeypatch.setattr(training, "thread_count", lambda: threads)
        return NetworkScorer(effort=0.0075).train(data, 0, backbone, tmp_path / checkpoint)

    whole = train(1, "whole.pt")
    assert len(whole.losses_) == 6
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(2, "killed.pt", steps_to_live=3)
    resumed = train(3, "killed.pt", steps_to_live=3)
    assert resumed.graph_.tobytes() == whole.graph_.tobytes()
    assert resumed.losses_.tolist() == whole.losses_.tolist()
