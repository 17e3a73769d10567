"""Training one of the refiner's networks on what it will meet: proposals, well and badly placed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import overlaps
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.datasets.training_set import TrainingSet
from hoglab.detection.channels.augmentation import Jitter, Random, augment_windows, jittered
from hoglab.detection.channels.augmented_images import AugmentedImage
from hoglab.detection.channels.network import BATCH, Network
from hoglab.detection.channels.proposer import Proposer
from hoglab.detection.channels.refiner import OUTPUTS, Refiner
from hoglab.detection.channels.stage import Stage
from hoglab.neural.convnet import Layer
from hoglab.neural.optimisers import Adam
from hoglab.parallel import ordered_map, progress, single_threaded_blas

WRONG, RIGHT = 0.4, 0.65
"""The wanted answer rises from no to yes between these IoUs with a true box."""
REGRESSED_FROM = 0.35
"""The IoU from which a window also teaches where its object is."""
UNLABELLED_ODDS = -3.0
"""The log of the chance that an object in a labelled photo has no box."""
NEAR, FAR = Jitter(0.025, 0.035, 0.05), Jitter(0.09, 0.13, 0.05)
SHARDS = 2
"""Batches in one step. Threads share them out; the count is fixed, so the result is too."""
POSITIVES_IN_BATCH = 11
COVERED_SHARE = 0.25
PEAK_RATE = 4e-3
OFFSET_WEIGHT = 0.25
WINDOWS_PER_IMAGE = 180
"""Windows shown to the network for each augmented image."""
OBJECTS_PER_IMAGE, FALSE_ALARMS_PER_IMAGE, HITS_PER_IMAGE = 12, 24, 3
MAX_IMAGES = 3500
"""Images' worth of windows held in memory. More images than this each give fewer."""


class Examples(NamedTuple):
    windows: Array
    overlaps: Array
    """The IoU with the nearest true box."""
    offsets: Array
    doubtful: Array
    """Whether it counts as background, but may be an object that has no box."""
    errors: Array
    """How wrong the last answer to it was, from 0 to 1."""

    @classmethod
    def join(cls, parts: Iterable["Examples"]) -> "Examples":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Array) -> "Examples":
        return Examples(*(column[rows] for column in self))

    def wanted(self, scores: Array, trusting: bool = False) -> Array:
        """The right probabilities. If `trusting`, a doubtful one yields to a confident score."""
        labelled = np.clip((self.overlaps - WRONG) / (RIGHT - WRONG), 0, 1)
        return np.where(self.doubtful & trusting, _sigmoid(scores + UNLABELLED_ODDS), labelled)


@dataclass(kw_only=True)
class NetworkStage(Stage):
    filters: int
    rounds: int

    def train(self, training: TrainingSet, proposer: Proposer, index: int) -> Refiner:
        """A refiner with one network, the one of this index. It depends on no other network."""
        shape, network = training.shape, Network()
        window = self.refiner_window(shape)
        softness = max(1.0, window.object_size[1] * math.sqrt(2) / shape.typical_size)
        refiner = Refiner(window=window, networks=[network], softness=softness, mirror=self.mirror)
        images, seed, rounds = self.augmented_images(training), [index, self.seed], self.rounds
        random = np.random.default_rng(seed)
        steps = max(1, self.windows // rounds // (SHARDS * BATCH))
        wished = max(4 * rounds, self.windows // WINDOWS_PER_IMAGE)
        count = -(-max(wished, images.cycle) // rounds)
        share = min(wished, MAX_IMAGES) / (count * rounds)
        copies = max(share * OBJECTS_PER_IMAGE / images.objects_per_image, 1 / count)
        _, cut, mined = self.cascade_plan(images)
        images.next_number = cut + 2 * mined + index * rounds * count
        earlier: list[Examples] = []

        def collect(image: AugmentedImage, proposals: Boxes) -> Examples:
            hardest = _proposed(refiner, image, proposals, share, trained=bool(earlier))
            return Examples.join([*_placed(refiner, image, copies), hardest])

        with single_threaded_blas():
            for round_index in range(rounds):
                examples = Examples.join([*earlier, *self.mine(proposer, images, count, collect)])
                if not earlier:
                    sample = examples.windows[:: 1 + len(examples.windows) // 500]
                    network.initialise(sample, self._layers(), OUTPUTS, seed)
                    optimiser = network.optimiser()
                earlier = [examples]
                moments = (round_index + np.arange(0.5, steps) / steps) / rounds
                run_steps(refiner, optimiser, examples, moments, random)
        return refiner

    def _layers(self) -> list[Layer]:
        middle = Layer(3, 1, 3 * self.filters // 2)
        if self.large:
            return [Layer(3, 1, self.filters, pool=2), middle, Layer(3, 1, 2 * self.filters)]
        return [Layer(4, 2, self.filters), middle, Layer(3, 2, 3 * self.filters)]


def _placed(refiner: Refiner, image: AugmentedImage, copies: float) -> Iterator[Examples]:
    """Jittered objects, and one random background, since an easy task may have no false alarm."""
    window, random = refiner.window, image.random
    for share, jitter in ((0.6, NEAR), (0.4, FAR)):
        anchors, angles = jittered(window.anchors(image.copies(share * copies)), jitter, random)
        yield _label(refiner, image, anchors, angles)
    anywhere = random_background(image.photo, window.aspect, image.min_size, 1, WRONG, random)
    yield _label(refiner, image, anywhere)


def _proposed(
    refiner: Refiner, image: AugmentedImage, proposals: Boxes, share: float, trained: bool
) -> Examples:
    """The hardest proposals: by the cascade's scores at first, then by the network's errors."""
    unboxed = image.photo if image.upended else image.photo.select(slice(0))
    usable = proposals[is_background(proposals, unboxed, 0.2)]
    examples = _label(refiner, image, usable[: FALSE_ALARMS_PER_IMAGE * (4 if trained else 2)])
    if trained:
        scores = refiner.networks[-1].predict(examples.windows)[:, 0]
        examples.errors[:] = abs(_sigmoid(scores) - examples.wanted(scores, trusting=True))
    ranked = np.argsort(-examples.errors, kind="stable")
    near = examples.overlaps[ranked] >= WRONG
    hits, false_alarms = (math.ceil(share * n) for n in (HITS_PER_IMAGE, FALSE_ALARMS_PER_IMAGE))
    return examples.take(np.r_[ranked[near][:hits], ranked[~near][:false_alarms]])


def _label(
    refiner: Refiner, image: AugmentedImage, anchors: Boxes, angles: Array | None = None
) -> Examples:
    count, truth = len(anchors), image.photo.boxes
    best, moves, doubtful = np.zeros(count), np.zeros((count, 4)), np.zeros(count, bool)
    if count and len(truth) and not image.upended:
        shared = overlaps(anchors, refiner.window.anchors(truth))
        best, moves = shared.max(axis=1), refiner.offsets(anchors, truth[shared.argmax(axis=1)])
        apart = (best < 0.25) & (overlaps(anchors, truth, "smaller").max(axis=1) < 0.8)
        doubtful = apart & image.may_hide_objects
    windows = refiner.describe(image.channels, anchors, angles)
    return Examples(windows, best, moves, doubtful, np.full(count, 0.3))


def run_steps(
    refiner: Refiner, optimiser: Adam, examples: Examples, moments: Array, random: Random
) -> None:
    """One step for each moment, a share of the whole training. Hard examples come up more often."""
    network = refiner.networks[-1]
    near = examples.overlaps >= WRONG

    def draw(among: Array, floor: float, count: int, steps: int) -> Array:
        weights = (examples.errors + floor) * (among if among.any() else 1)
        return random.choice(len(weights), (steps, SHARDS, count), p=weights / weights.sum())

    def learn(task: tuple[Array, Random, float]) -> tuple[list[Array], Array]:
        rows, own_random, moment = task
        batch = examples.take(rows)
        _cover(augment_windows(batch.windows, refiner.mirror, own_random), own_random)
        if refiner.mirror:
            batch.offsets[::2, 0] *= -1
        outputs, traces = network.forward(batch.windows)
        gradient = np.empty_like(outputs)
        gradient[:, 0] = _sigmoid(outputs[:, 0]) - batch.wanted(outputs[:, 0], moment > 0.1)
        gradient[:, 1:] = OFFSET_WEIGHT * (outputs[:, 1:] - batch.offsets).clip(-0.5, 0.5)
        gradient[batch.overlaps < REGRESSED_FROM, 1:] = 0
        return network.backward(gradient / (SHARDS * BATCH), traces), abs(gradient[:, 0])

    for spell in progress(np.array_split(moments, 1 + len(moments) // 100), "learning"):
        positives = draw(near, 0.2, POSITIVES_IN_BATCH, len(spell))
        negatives = draw(~near, 0.1, BATCH - POSITIVES_IN_BATCH, len(spell))
        for moment, shards in zip(spell, np.dstack([positives, negatives]), strict=True):
            tasks = zip(shards, random.spawn(SHARDS), [moment] * SHARDS, strict=True)
            gradients, errors = zip(*ordered_map(learn, tasks), strict=True)
            examples.errors[shards] = errors
            rate = PEAK_RATE * min(1, moment / 0.03, 1.5 * (1 - moment))
            optimiser.step([np.sum(parts, axis=0) for parts in zip(*gradients, strict=True)], rate)


def _cover(windows: Array, random: Random) -> None:
    """Hide a part of some windows behind the same part of a negative."""
    size = np.array(windows.shape[2:])
    covered = np.flatnonzero(random.random(len(windows)) < COVERED_SHARE)
    sides = (size * random.uniform(0.2, 0.65, (len(covered), 2))).astype(int)
    corners = random.integers(size - sides + 1)
    donors = random.integers(POSITIVES_IN_BATCH, len(windows), len(covered))
    for index, donor, (top, left), (rows, columns) in zip(
        covered, donors, corners, sides, strict=True
    ):
        part = np.s_[:, top : top + rows, left : left + columns]
        windows[index][part] = windows[donor][part]


def _sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
