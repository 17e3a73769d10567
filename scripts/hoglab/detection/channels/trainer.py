"""Gradient descent for one network. Examples that it gets wrong come up more often."""

import numpy as np

from hoglab.arrays import Array
from hoglab.detection.channels.augmentation import Random, WindowAugmenter, cover
from hoglab.detection.channels.examples import Examples
from hoglab.detection.channels.network import BATCH, Network
from hoglab.detection.channels.recipes import Recipe
from hoglab.detection.channels.refiner import LOGITS, OFFSETS, SCORE
from hoglab.neural.convnet import Layer, softmax
from hoglab.neural.optimisers import Adam, Muon
from hoglab.parallel import ordered_map, progress

SHARDS = 2
"""Batches in one step. Threads share them out; the count is fixed, so the result is too."""
WINDOWS_PER_STEP = SHARDS * BATCH
PEAK_RATE, FINE_TUNING_RATE = 4e-3, 1e-3
ADAM_DECAY, MUON_DECAY = 0.15, 0.03
MUON_SCALE = 4
"""Muon's learning rate over Adam's."""
USUAL_FAN_IN = 500
"""Units with more inputs than this take smaller steps, since all their weights move at once."""
TRUSTED_FROM = 0.1
"""The share of the training after which the network may overrule a doubtful label."""


class Trainer:
    def __init__(
        self, network: Network, recipe: Recipe, augment: WindowAugmenter, seed: list[int]
    ) -> None:
        self.network, self.recipe, self.augment = network, recipe, augment
        self.seed, self.random = seed, np.random.default_rng(seed)

    def start(self, examples: Examples, layers: list[Layer], outputs: int) -> None:
        sample = examples.windows[:: 1 + len(examples.windows) // 500]
        self.network.initialise(sample, layers, outputs, self.seed)
        self.start_optimisers(PEAK_RATE)

    def start_optimisers(self, peak_rate: float) -> None:
        self.peak_rate = peak_rate
        filters, others = self._split(self.network.weights_)
        scales = [min(1, USUAL_FAN_IN / len(array)) ** 0.5 for array in others]
        self.muon = Muon(filters, MUON_SCALE, MUON_DECAY)
        self.adam = Adam(others, scales, beta2=0.99, decay=ADAM_DECAY)

    def run_steps(self, examples: Examples, moments: Array) -> None:
        """One step for each moment, which is a share of the whole training."""
        near = examples.overlaps >= self.recipe.positive_from
        positives = self.recipe.positives_in_batch

        def draw(among: Array, floor: float, count: int, steps: int) -> Array:
            weights = (examples.errors + floor) * (among if among.any() else 1)
            shape = steps, SHARDS, count
            return self.random.choice(len(weights), shape, p=weights / weights.sum())

        for spell in progress(np.array_split(moments, 1 + len(moments) // 100), "training pass"):
            objects = draw(near, 0.2, positives, len(spell))
            background = draw(~near, 0.1, BATCH - positives, len(spell))
            for moment, shards in zip(spell, np.dstack([objects, background]), strict=True):
                batches = [examples.take(rows) for rows in shards]
                examples.errors[shards] = self._step(batches, moment)

    def worth_keeping(self, examples: Examples) -> Examples:
        """For the next round: the harder an example is, the likelier it stays."""
        chances = self.recipe.kept_share + examples.errors
        return examples.take(self.random.random(len(chances)) < chances)

    def _step(self, batches: list[Examples], moment: float) -> tuple[Array, ...]:
        """Gives each batch's errors."""
        tasks = zip(batches, self.random.spawn(SHARDS), strict=True)
        results = ordered_map(lambda task: self._gradients(*task, moment > TRUSTED_FROM), tasks)
        gradients, errors = zip(*results, strict=True)
        rate = self.peak_rate * min(1, moment / 0.03, 1.5 * (1 - moment))
        totals = [sum(rest, first) for first, *rest in zip(*gradients, strict=True)]
        filters, others = self._split(totals)
        self.muon.step(filters, rate)
        self.adam.step(others, rate)
        return errors

    def _split(self, arrays: list[Array]) -> tuple[list[Array], list[Array]]:
        """Of the weights or their gradients: those that Muon moves, and those that Adam does."""
        if not self.recipe.uses_muon:
            return [], arrays
        return arrays[:-2:2], [*arrays[1:-2:2], *arrays[-2:]]

    def _gradients(
        self, batch: Examples, random: Random, trusting: bool
    ) -> tuple[list[Array], Array]:
        """Of a logistic loss on the score, Huber's on the offsets and a softmax on the class."""
        self.augment(batch.windows, random)
        cover(batch.windows, self.recipe.positives_in_batch, random)
        if self.augment.mirror:
            batch.offsets[::2, 0] *= -1
        outputs, traces = self.network.forward(batch.windows)
        gradient = np.empty_like(outputs)
        gradient[:, SCORE] = batch.score_errors(outputs[:, SCORE], trusting)
        misses = outputs[:, OFFSETS] - batch.offsets
        gradient[:, OFFSETS] = self.recipe.offset_weight * misses.clip(-0.5, 0.5)
        if classes := outputs[:, LOGITS].shape[1]:
            is_true = batch.labels[:, None] == np.arange(classes)
            gradient[:, LOGITS] = softmax(outputs[:, LOGITS]) - is_true
        gradient[batch.overlaps < self.recipe.regressed_from, OFFSETS.start :] = 0
        errors = abs(np.delete(gradient, OFFSETS, axis=1)).max(axis=1)
        return self.network.backward(gradient / WINDOWS_PER_STEP, traces), errors
