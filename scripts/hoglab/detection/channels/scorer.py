"""The `channels` scorer: a boosted cascade proposes a few boxes, and a small network judges."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from annotated_types import Ge, Le

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Count, Fraction
from hoglab.data.boxes import with_label
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.datasets.object_shape import ObjectShape
from hoglab.detection.channels.augmentation import (
    AugmentedImage,
    AugmentedImages,
    Jitter,
    jittered,
    vary,
)
from hoglab.detection.channels.cascade import Cascade
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.channels.refiner import LEAST_SCORE, Refiner
from hoglab.detection.channels.training import train_network
from hoglab.detection.nms import merge
from hoglab.detection.pyramid import Pyramid, check_scannable
from hoglab.detection.scorer import Scorer
from hoglab.detection.window import Window
from hoglab.errors import InputError
from hoglab.features.channels import CELL, NAMES
from hoglab.figures import Figure, Sheet
from hoglab.neural.convnet import Layer

if TYPE_CHECKING:
    from hoglab.datasets.training_set import TrainingSet

CASCADE_AREAS = 28**2, 1100
VERIFIER_AREAS = 48**2, 4100
"""The least and most pixels that the object covers in each stage's window."""
LARGE_CASCADE_AREAS = 36**2, 1400
LARGE_VERIFIER_AREAS = 64**2, 4100
CONTEXT = 0.19
"""The surroundings on each side of the object, as a share of the root of its area."""
OBJECTS_IN_A_FRAME = 75
"""The area that `proposals` is for, in smallest objects: 640x480 for people of 100 px."""
SAME_PROPOSAL = 0.55
SURE_SCORE = 2.0
"""Proposals of this cascade score are not rationed, so that a crowd loses nobody."""
LEAST_HEIGHT = 0.85
"""A box is dropped if correction leaves it under this share of the least size."""
BACKGROUND_OVERLAP = 0.25
CASCADE_JITTER = Jitter(0.04, 0.05, 0.05)


@dataclass(kw_only=True, eq=False)
class BoostedChannels(Scorer):
    """Aggregate channels: a cascade of boosted trees, then a small network that corrects boxes."""

    trees: Annotated[int, Ge(1), Le(4096)] = 256
    """Depth-2 trees in the cascade."""
    filters: Count = 32
    """Filters in the network's first layer; the other two have more in proportion."""
    networks: Annotated[int, Ge(1), Le(8)] = 2
    """Networks whose answers are averaged. Each adds its training time, and some of the scan's."""
    large: bool = False
    """Whether to use finer windows and filters, which costs about half the speed."""
    shadows: Fraction = 0
    """The share of training views that get uneven light, and too much or too little of it."""
    windows: Annotated[int, Ge(1000)] = 300_000
    """Windows shown to each network; training time is about proportional. 20,000 gives a sketch."""
    rounds: Count = 3
    """How many times the network's training windows are added to, from its own errors."""
    scales_per_octave: Count = 5
    """Pyramid levels for each doubling of the object's size."""
    proposals: Count = 20
    """Doubtful boxes that get a closer look, in an area of 75 of the smallest objects."""
    overlap: Fraction = 0.8
    """A detection is dropped if it overlaps a better one by more than this."""

    def choose_window(self, shape: ObjectShape) -> Window:
        areas = LARGE_CASCADE_AREAS if self.large else CASCADE_AREAS
        return _window(shape, areas, CELL, least_side=2 * CELL)

    def train(self, training: "TrainingSet") -> Self:
        shape, self.floor_ = training.shape, LEAST_SCORE
        self.window_ = self.choose_window(shape)
        for photo in training.photos:  # Training sees only pieces, so it would not notice.
            check_scannable(photo.size, self.window_, shape.min_size)
        areas = LARGE_VERIFIER_AREAS if self.large else VERIFIER_AREAS
        window = _window(shape, areas, 2 * CELL, least_side=12 * CELL)
        height = window.object_size[1]
        softness = max(1.0, height * math.sqrt(2) / shape.typical_size)
        views = AugmentedImages(training, height, self.shadows)
        self.cascade_ = Cascade(window=self.window_)
        self._train_cascade(views)
        self.verifier_ = Refiner(window=window, networks=[], softness=softness, mirror=self.mirror)
        layers = self._layers()
        for _ in range(self.networks):
            train_network(
                self.verifier_, self._propose_in, views, layers, self.windows, self.rounds
            )
        return self

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        assert min_size
        pyramid = Pyramid(image, self.window_, min_size)
        channels = ChannelImage(pyramid.image)
        found = self.verifier_.verify(channels, self._propose(channels, pyramid, self.proposals))
        heights = self.window_.anchors(found)[:, 3]
        kept = (found[:, 4] >= threshold) & (heights >= LEAST_HEIGHT * min_size)
        return with_label(found[kept], 0)

    def sliding_windows(self) -> list[tuple[int, Window]]:
        return [(0, self.window_)]

    def figures(self) -> list[Figure]:
        caption = "Where in its window the cascade's trees look, in each channel."
        return [Sheet("cascade", caption, list(self.cascade_.usage()), list(NAMES))]

    def _layers(self) -> list[Layer]:
        middle = Layer(3, 1, 3 * self.filters // 2, 1)
        if self.large:
            return [Layer(3, 1, self.filters, 2), middle, Layer(3, 1, 2 * self.filters, 1)]
        return [Layer(4, 2, self.filters, 1), middle, Layer(3, 2, 3 * self.filters, 1)]

    def _propose(self, image: ChannelImage, pyramid: Pyramid, ration: int) -> Boxes:
        objects = math.prod(pyramid.size) / (self.window_.aspect * pyramid.min_size**2)
        most = math.ceil(ration * max(1, objects / OBJECTS_IN_A_FRAME))
        passed = self.cascade_.scan(image, pyramid, self.scales_per_octave)
        return merge(passed, SAME_PROPOSAL, most, SURE_SCORE)

    def _propose_in(self, view: AugmentedImage) -> Boxes:
        pyramid = Pyramid(view.image.pixels, self.window_, view.min_size)
        return self._propose(view.image, pyramid, 3 * self.proposals)

    def _train_cascade(self, views: AugmentedImages) -> None:
        """Three rounds of ever more trees, with false alarms mined in between."""
        cascade, aspect = self.cascade_, self.window_.aspect
        wished = int(np.clip(self.windows // 30, 1000, 12_000))
        count = max(wished // 25, min(views.cycle, wished // 12))
        each = wished // count

        def first_windows(view: AugmentedImage) -> tuple[Array, Array]:
            anchors = self.window_.anchors(view.copies(each / views.objects_in_a_view))
            moved = jittered(anchors, CASCADE_JITTER, view.random)
            places = random_background(
                view.photo, aspect, view.min_size, each, BACKGROUND_OVERLAP, view.random
            )
            cut = cascade.describe(view.image, *moved), cascade.describe(view.image, places)
            return vary(cut[0], self.mirror, view.random), vary(cut[1], self.mirror, view.random)

        def false_alarms(view: AugmentedImage) -> Array:
            found = self._propose_in(view)
            false = found[is_background(found, view.photo, BACKGROUND_OVERLAP)][:25]
            return vary(cascade.describe(view.image, false), self.mirror, view.random)

        parts = zip(*views.map(first_windows, count, "cutting"), strict=True)
        positives, typical = (np.concatenate(part) for part in parts)
        if not len(typical):
            raise InputError("The photos show no background. Add a folder of `negatives`.")
        negatives = [typical]
        for trees in (self.trees // 8, self.trees // 2):
            cascade.fit(positives, np.concatenate(negatives), typical, max(1, trees))
            negatives += views.map(false_alarms, wished // 30, "mining")
        cascade.fit(positives, np.concatenate(negatives), typical, self.trees)


def _window(shape: ObjectShape, areas: tuple[int, int], multiple: int, least_side: int) -> Window:
    size = np.array(shape.object_size(*areas))
    padded = size + 2 * CONTEXT * np.sqrt(size.prod()) * shape.has_context
    width, height = np.maximum(np.round(padded / multiple) * multiple, least_side).astype(int)
    return Window(
        size=(int(width), int(height)), object_size=tuple(size.tolist()), colour=shape.colour
    )
