"""The `network` scorer: a small one-stage detector on a pretrained backbone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from annotated_types import Ge, Gt, Le

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Count, Fraction, constant, fitted, require
from hoglab.data.boxes import REACH
from hoglab.deep.backbones import Backbone, BackboneName, Origin
from hoglab.deep.graph import Graph
from hoglab.detection.network.scales import Scales
from hoglab.detection.network.scan import MAX_STRIDE, Run, scan
from hoglab.detection.nms import Rule, suppress
from hoglab.detection.scorer import Scorer
from hoglab.figures import Chart, Figure

if TYPE_CHECKING:
    from hoglab.datasets.training_set import TrainingSet

STRIDES = 4, 8, 16, MAX_STRIDE
FLOOR = -4.0
CURVE_POINTS = 50

Validate = Callable[[Callable[[Image], Boxes]], float]
"""The validation AP of a function that gives an image's detections."""


@dataclass(kw_only=True, eq=False)
class NetworkScorer(Scorer):
    """Training needs the `deep` extra. Scanning needs only ONNX Runtime."""

    effort: Annotated[float, Gt(0), Le(100)] = 1.0
    """Multiplies the number of training steps, which follows from the data."""
    backbone: BackboneName = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
    """A convolutional timm model: its name on the Hugging Face hub, or a folder."""
    height: Annotated[float, Ge(8)] | None = None
    """Resize every photo so that an object of the study's `min_size` is this many pixels high.
    Less is faster. By default the training boxes decide how photos are resized."""
    max_stride: Literal[16, 32] = 32
    """The coarsest grid, in pixels. 16 leaves out the backbone's last stage, for a smaller and
    faster model that sees less of a large object."""
    suppression: Rule = "iou"
    overlap: Fraction = 0.5

    tile: Count = constant(1280)
    """A resized image is scanned in tiles of this side, each with this margin."""
    margin: Annotated[int, Ge(0)] = constant(128)
    reach: Fraction = constant(REACH)
    """Boxes under this share of a given `min_size` are dropped."""

    graph_: Array = fitted("bytes", dtype=np.uint8)
    """The network, as an ONNX file."""
    origin_: Origin = fitted()
    scales_: Scales = fitted()
    min_stride_: Count = fitted()
    colour_: bool = fitted()
    losses_: Array = fitted("steps", 2)
    """The class loss and the box loss of each step."""
    validations_: Array = fitted("points", 2)
    """Steps, and the validation AP after them."""

    def train(
        self,
        training: "TrainingSet",
        seed: int = 0,
        backbone: Backbone | None = None,
        checkpoint: Path | None = None,
        validate: Validate | None = None,
    ) -> Self:
        """With a `checkpoint` file, a call that was killed can be repeated, and goes on from it."""
        backbone = backbone or Backbone.find(self.backbone)
        # Only training needs PyTorch.
        from hoglab.deep.compression import with_byte_weights
        from hoglab.detection.network.examples import Examples
        from hoglab.detection.network.model import new_network, traced
        from hoglab.detection.network.mosaics import Mosaics
        from hoglab.detection.network.training import Trainer

        with TemporaryDirectory(dir=checkpoint and checkpoint.parent) as folder:
            examples = Examples.prepare(training, Path(folder), self.height)
            self.origin_, self.scales_, self.floor_ = backbone.origin, examples.scales, FLOOR
            self.min_stride_, self.colour_ = examples.min_stride(), training.shapes[0].colour
            classes = len(training.classes)
            strides = [each for each in STRIDES if self.min_stride_ <= each <= self.max_stride]
            trainer = Trainer(
                new_network(backbone, classes, strides, self.colour_, seed),
                Mosaics(examples, self.mirror),
                max(1, round(self.effort * examples.steps(classes))),
                seed,
                checkpoint or Path(folder, "checkpoint.pt"),
                (lambda run: validate(partial(self._detect, run))) if validate else None,
            )
            trainer.run()
        self.graph_ = with_byte_weights(traced(trainer.network))
        self.losses_ = np.array(trainer.losses, np.float32)
        self.validations_ = np.reshape(trainer.validations, (-1, 2))
        vars(self).pop("_graph", None)
        if validate:  # The curve ends at the saved network, whose weights were rounded.
            self.validations_[-1, 1] = validate(partial(self._detect, self._graph.run))
        return self

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        return self._candidates(self._graph.run, image, min_size, threshold)

    def class_count(self) -> int:
        return self._example_outputs()[0].shape[2]

    def check(self) -> None:
        require(self.tile % MAX_STRIDE == self.margin % MAX_STRIDE == 0, "whole cells in a tile")
        shapes = [output.shape for output in self._example_outputs()]
        require([len(shape) for shape in shapes] == [3, 3, 2], "logits, corners and cells")
        count = shapes[2][0]
        require(shapes == [(1, count, shapes[0][2]), (1, count, 4), (count, 3)], "a box a cell")

    def figures(self) -> list[Figure]:
        stretches = np.array_split(
            np.arange(len(self.losses_)), min(CURVE_POINTS, len(self.losses_))
        )
        steps = np.array([stretch[-1] + 1 for stretch in stretches])
        classes, boxes = np.transpose([self.losses_[each].mean(axis=0) for each in stretches])
        name, revision, licence = self.origin_
        long_side, zoom = self.scales_.long_side, self.scales_.max_zoom
        scale = (
            f"with a longer side of {long_side:g} px"
            if long_side
            else f"at {zoom:.2g} times their size"
        )
        caption = (
            f"Losses on the training images. The network starts from {name} (revision "
            f"{revision[:15]}, licence: {licence}). It sees photos {scale}, and its finest "
            f"stride is {self.min_stride_} px."
        )
        losses = {"class loss": (steps, classes), "box loss": (steps, boxes)}
        figures: list[Figure] = [Chart("losses", caption, "Step", "Loss", losses)]
        if len(self.validations_):
            caption = (
                "AP on a sample of the validation photos, during training. "
                "A curve that still climbs steeply at the end would gain from a higher `effort`."
            )
            curve = {"validation": (self.validations_[:, 0], self.validations_[:, 1])}
            figures.append(Chart("learning", caption, "Step", "AP", curve))
        return figures

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self.graph_)

    def _example_outputs(self) -> list[Array]:
        return self._graph.check(np.zeros((MAX_STRIDE, MAX_STRIDE, 3), np.float32))

    def _candidates(
        self, run: Run, image: Image, min_size: float | None, threshold: float
    ) -> Boxes:
        zooms = self.scales_.zooms(image.shape[1::-1], min_size)
        threshold = max(threshold, self.floor_)
        scans = [scan(image, zoom, run, threshold, self.tile, self.margin) for zoom in zooms]
        found = np.vstack(scans)
        return found[found[:, 3] >= self.reach * min_size] if min_size else found

    def _detect(self, run: Run, image: Image) -> Boxes:
        found = self._candidates(run, image, None, self.floor_)
        return suppress(found, self.suppression, self.overlap)
