"""Training one of the refiner's networks on what it will meet: proposals, well and badly placed."""

import math
from dataclasses import dataclass

import numpy as np

from hoglab.arrays import Boxes
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import WindowAugmenter
from hoglab.detection.channels.augmented_images import AugmentedImage, AugmentedImages
from hoglab.detection.channels.examples import Examples, hardest_examples, placed_examples
from hoglab.detection.channels.geometry import Geometry
from hoglab.detection.channels.network import Network
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.channels.recipes import ONE_SHAPE, VARIED
from hoglab.detection.channels.refiner import Refiner
from hoglab.detection.channels.stage import Stage
from hoglab.detection.channels.trainer import FINE_TUNING_RATE, WINDOWS_PER_STEP, Trainer
from hoglab.neural.convnet import Layer
from hoglab.parallel import progress, single_threaded_blas

WINDOWS_PER_CLASS, WINDOWS_RANGE = 100_000, (300_000, 800_000)
"""What each network is shown, unless `windows` is set."""
WINDOWS_PER_IMAGE = 180
"""Windows shown to the network for each augmented image."""
MAX_IMAGES = 3500
"""Images' worth of windows held in memory. More images than this each give fewer."""
FIRST_IMAGES_APART = 1_000_003
"""The cascade's series of images starts at 0, and each network's this much further on."""


@dataclass(kw_only=True)
class NetworkStage(Stage):
    filters: int
    rounds: int

    def train(
        self, training: TrainingSet, proposer: Proposer, index: int, trained: Network | None = None
    ) -> Refiner:
        """A refiner with one network, the one of this index. It depends on no other network.

        It starts from random weights, unless a `trained` network is given to fine-tune.
        """
        geometry, classes = Geometry.of(training, self.large), len(training.classes)
        recipe, network = VARIED if geometry.is_varied else ONE_SHAPE, trained or Network()
        refiner = Refiner(
            window=geometry.refiner_window,
            networks=[network],
            classes=classes,
            softness=geometry.softness,
            mirror=self.mirror,
            **recipe.refiner_settings,
        )
        start, seed = (index + 1) * FIRST_IMAGES_APART, [index, self.seed]
        images = AugmentedImages(training, geometry, self.mirror, self.shadows, self.seed, start)
        windows = self.windows or int(np.clip(WINDOWS_PER_CLASS * classes, *WINDOWS_RANGE))
        steps = max(1, windows // self.rounds // WINDOWS_PER_STEP)
        wished = max(4 * self.rounds, windows // WINDOWS_PER_IMAGE)
        count = math.ceil(max(wished, images.cycle) / self.rounds)
        share = min(wished, MAX_IMAGES) / (count * self.rounds)

        def collect(image: AugmentedImage, proposals: Boxes) -> Examples:
            placed = placed_examples(refiner, image, recipe, share * recipe.objects)
            hardest = hardest_examples(refiner, image, recipe, proposals, share)
            return Examples.join([*placed, hardest])

        trainer = Trainer(network, recipe, WindowAugmenter(self.mirror, classes), seed)
        if trained:
            trainer.start_optimisers(FINE_TUNING_RATE)
        kept: list[Examples] = []
        with single_threaded_blas():
            for round_index in progress(range(self.rounds), "round"):
                examples = Examples.join([*kept, *self.mine(proposer, images, count, collect)])
                if not kept and not trained:
                    trainer.start(examples, self._layers(geometry), refiner.outputs)
                kept.clear()  # The windows take hundreds of megabytes, so no copy may linger.
                moments = (round_index + np.arange(0.5, steps) / steps) / self.rounds
                trainer.run_steps(examples, moments)
                kept = [trainer.worth_keeping(examples)]
                del examples
        return refiner

    def _layers(self, geometry: Geometry) -> list[Layer]:
        filters = self.filters
        if geometry.is_varied:
            return [Layer(3, 1, filters, pool=2), *(Layer(3, 1, n * filters) for n in (2, 3, 4))]
        middle = Layer(3, 1, 3 * filters // 2)
        if self.large:
            return [Layer(3, 1, filters, pool=2), middle, Layer(3, 1, 2 * filters)]
        return [Layer(4, 2, filters), middle, Layer(3, 2, 3 * filters)]
