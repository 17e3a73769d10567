"""The `channels` scorer: a boosted cascade proposes a few boxes, and small networks refine them."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

from annotated_types import Ge, Le

from hoglab.arrays import Boxes, Image
from hoglab.component import Count, Fraction, Positive, constant, fitted
from hoglab.data.images import to_grey
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.channels.refiner import Refiner
from hoglab.detection.scorer import Scorer
from hoglab.detection.window import Window
from hoglab.features.channels import FLOORS, NAMES
from hoglab.figures import Figure, Sheet

if TYPE_CHECKING:
    from hoglab.datasets.training_set import TrainingSet


@dataclass(kw_only=True, eq=False)
class BoostedChannels(Scorer):
    """Aggregate channels: a cascade of boosted trees, then small networks with box regression."""

    trees: Annotated[int, Ge(1), Le(4096)] = 256
    """Depth-2 trees in each cascade."""
    filters: Count = 32
    """Filters in a network's first layer; the others have more in proportion."""
    networks: Annotated[int, Ge(1), Le(8)] = 2
    """Networks whose answers are averaged. Each adds its training time, and some of the scan's."""
    large: bool = False
    """Whether to use larger windows, which see finer detail but scan about half as fast."""
    shadows: Fraction = 0
    """The share of training images that get uneven light, and too much or too little of it."""
    windows: Annotated[int, Ge(1000)] | None = None
    """Training windows for each network, which set the training time. The default is 100,000 for
    each class, but at least 300,000 and at most 800,000. 20,000 gives a quick, rough model."""
    rounds: Count = 3
    """Rounds of hard example mining for each network."""
    scales_per_octave: Count = 5
    """Pyramid levels for each doubling of the object's size."""
    proposals: Count = 20
    """How many low-scoring proposals reach the networks, for each part of an image that has the
    area of 75 smallest objects."""
    overlap: Fraction = 1
    """A detection is dropped if it overlaps a better one by more than this. With 1, none is."""

    channel_floors: tuple[Positive, Positive] = constant(FLOORS)
    min_size_slack: Fraction = constant(0.85)
    """A box is dropped if regression leaves it under this share of the minimum size."""
    proposer_: Proposer = fitted()
    refiner_: Refiner = fitted()
    floor_: float = fitted()

    def train(self, training: "TrainingSet", seed: int = 0) -> Self:
        """Run the stages one after another. The workflow makes a job of each instead."""
        # Loading a model must not import the data set layer.
        from hoglab.detection.channels.cascade_stage import CascadeStage
        from hoglab.detection.channels.network_stage import NetworkStage

        settings = self.settings() | {"seed": seed}
        proposer, stage = CascadeStage.of(settings).train(training), NetworkStage.of(settings)
        refiners = [stage.train(training, proposer, index) for index in range(self.networks)]
        return self.assemble(proposer, refiners)

    def assemble(self, proposer: Proposer, refiners: list[Refiner]) -> Self:
        """Become the fitted scorer that these stages' results make."""
        networks = [network for refiner in refiners for network in refiner.networks]
        self.proposer_, self.refiner_ = proposer, replace(refiners[0], networks=networks)
        self.floor_ = self.refiner_.min_score
        return self

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        window, min_size = self.proposer_.window, min_size or self.proposer_.min_size
        assert min_size
        channels = ChannelImage(image if window.colour else to_grey(image), self.channel_floors)
        found = self.proposer_.propose(channels, min_size, self.scales_per_octave, self.proposals)
        found = self.refiner_.refine(channels, found)
        large_enough = self.proposer_.heights(found) >= self.min_size_slack * min_size
        return found[large_enough & (found[:, 4] >= threshold)]

    def sliding_windows(self) -> list[tuple[int, Window]]:
        """Every class shares them all."""
        windows = [cascade.window for cascade in self.proposer_.cascades]
        return [(label, window) for label in range(self.refiner_.classes) for window in windows]

    def figures(self) -> list[Figure]:
        usages = [usage for cascade in self.proposer_.cascades for usage in cascade.usage()]
        caption = "Where in its window each cascade's trees look, in each channel."
        return [Sheet("cascade", caption, usages, list(NAMES) * len(self.proposer_.cascades))]
