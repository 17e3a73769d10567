"""Training the second stage on what it will meet: proposals, well and badly placed."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import overlaps
from hoglab.datasets.backgrounds import is_background, random_background
from hoglab.detection.channels.augmentation import (
    AugmentedImage,
    AugmentedImages,
    Jitter,
    Random,
    jittered,
    vary,
)
from hoglab.detection.channels.network import BATCH, Network
from hoglab.detection.channels.refiner import OUTPUTS, Refiner, offsets
from hoglab.neural.convnet import Layer
from hoglab.neural.optimisers import Adam
from hoglab.parallel import ordered_map, progress, single_threaded_blas

WRONG, RIGHT = 0.4, 0.65
"""The wanted answer rises from no to yes between these IoUs with a true box."""
CORRECTED_FROM = 0.35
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
SHOWN_FOR_A_VIEW = 180
"""Windows shown to the network for each fresh view of a photo."""
OBJECTS_OF_A_VIEW, FALSE_ALARMS_OF_A_VIEW, HITS_OF_A_VIEW = 12, 24, 3
MOST_VIEWS = 3500
"""Views' worth of windows held in memory. More views than this each give fewer."""


class Lessons(NamedTuple):
    windows: Array
    overlaps: Array
    """The IoU with the nearest true box."""
    offsets: Array
    doubtful: Array
    """Whether it counts as background, but may be an object that has no box."""
    errors: Array
    """How wrong the last answer to it was, from 0 to 1."""

    @classmethod
    def join(cls, parts: Iterable["Lessons"]) -> "Lessons":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def take(self, rows: Array) -> "Lessons":
        return Lessons(*(column[rows] for column in self))

    def wanted(self, scores: Array, trusting: bool = False) -> Array:
        """The right probabilities. If `trusting`, a doubtful one yields to a confident score."""
        labelled = np.clip((self.overlaps - WRONG) / (RIGHT - WRONG), 0, 1)
        return np.where(self.doubtful & trusting, _chance(scores + UNLABELLED_ODDS), labelled)


def train_network(
    verifier: Refiner,
    propose: Callable[[AugmentedImage], Boxes],
    views: AugmentedImages,
    layers: list[Layer],
    windows: int,
    rounds: int,
) -> None:
    """Add a network, and show it so many windows. Each round adds fresh ones that it gets wrong."""
    seed, network = len(verifier.networks), Network()
    verifier.networks.append(network)
    random = np.random.default_rng(seed)
    steps = max(1, windows // rounds // (SHARDS * BATCH))
    wished = max(4 * rounds, windows // SHOWN_FOR_A_VIEW)
    count = -(-max(wished, views.cycle) // rounds)
    share = min(wished, MOST_VIEWS) / (count * rounds)
    copies = max(share * OBJECTS_OF_A_VIEW / views.objects_in_a_view, 1 / count)
    earlier: list[Lessons] = []

    def from_view(view: AugmentedImage) -> Lessons:
        proposed = _proposed(verifier, view, propose(view), share, trained=bool(earlier))
        return Lessons.join([*_placed(verifier, view, copies), proposed])

    with single_threaded_blas():
        for round_index in range(rounds):
            lessons = Lessons.join([*earlier, *views.map(from_view, count, "proposing")])
            if not earlier:
                sample = lessons.windows[:: 1 + len(lessons.windows) // 500]
                optimiser = network.initialise(sample, layers, OUTPUTS, seed).optimiser()
            earlier = [lessons]
            moments = (round_index + np.arange(0.5, steps) / steps) / rounds
            run_steps(verifier, optimiser, lessons, moments, random)


def _placed(verifier: Refiner, view: AugmentedImage, copies: float) -> Iterator[Lessons]:
    """Jittered objects, and one random background, since an easy task may have no false alarm."""
    window, random = verifier.window, view.random
    for share, jitter in ((0.6, NEAR), (0.4, FAR)):
        anchors, angles = jittered(window.anchors(view.copies(share * copies)), jitter, random)
        yield _label(verifier, view, anchors, angles)
    anywhere = random_background(view.photo, window.aspect, view.min_size, 1, WRONG, random)
    yield _label(verifier, view, anywhere)


def _proposed(
    verifier: Refiner, view: AugmentedImage, proposals: Boxes, share: float, trained: bool
) -> Lessons:
    """The hardest proposals: by the cascade's scores at first, then by the network's errors."""
    unboxed = view.photo if view.upended else view.photo.select(slice(0))
    usable = proposals[is_background(proposals, unboxed, 0.2)]
    lessons = _label(verifier, view, usable[: FALSE_ALARMS_OF_A_VIEW * (4 if trained else 2)])
    if trained:
        scores = verifier.networks[-1].predict(lessons.windows)[:, 0]
        lessons.errors[:] = abs(_chance(scores) - lessons.wanted(scores, trusting=True))
    ranked = np.argsort(-lessons.errors, kind="stable")
    near = lessons.overlaps[ranked] >= WRONG
    hits, false_alarms = (math.ceil(share * n) for n in (HITS_OF_A_VIEW, FALSE_ALARMS_OF_A_VIEW))
    return lessons.take(np.r_[ranked[near][:hits], ranked[~near][:false_alarms]])


def _label(
    verifier: Refiner, view: AugmentedImage, anchors: Boxes, angles: Array | None = None
) -> Lessons:
    count, truth = len(anchors), view.photo.boxes
    best, moves, doubtful = np.zeros(count), np.zeros((count, 4)), np.zeros(count, bool)
    if count and len(truth) and not view.upended:
        shared = overlaps(anchors, verifier.window.anchors(truth))
        best, moves = shared.max(axis=1), offsets(anchors, truth[shared.argmax(axis=1)])
        apart = (best < 0.25) & (overlaps(anchors, truth, "smaller").max(axis=1) < 0.8)
        doubtful = apart & view.may_hide_objects
    windows = verifier.describe(view.image, anchors, angles)
    return Lessons(windows, best, moves, doubtful, np.full(count, 0.3))


def run_steps(
    verifier: Refiner, optimiser: Adam, lessons: Lessons, moments: Array, random: Random
) -> None:
    """One step for each moment, a share of the whole training. Hard lessons come up more often."""
    network = verifier.networks[-1]
    near = lessons.overlaps >= WRONG

    def draw(among: Array, floor: float, count: int, steps: int) -> Array:
        weights = (lessons.errors + floor) * (among if among.any() else 1)
        return random.choice(len(weights), (steps, SHARDS, count), p=weights / weights.sum())

    def learn(task: tuple[Array, Random, float]) -> tuple[list[Array], Array]:
        rows, own_random, moment = task
        batch = lessons.take(rows)
        _cover(vary(batch.windows, verifier.mirror, own_random), own_random)
        if verifier.mirror:
            batch.offsets[::2, 0] *= -1
        outputs, traces = network.forward(batch.windows)
        slopes = np.empty_like(outputs)
        slopes[:, 0] = _chance(outputs[:, 0]) - batch.wanted(outputs[:, 0], moment > 0.1)
        slopes[:, 1:] = OFFSET_WEIGHT * (outputs[:, 1:] - batch.offsets).clip(-0.5, 0.5)
        slopes[batch.overlaps < CORRECTED_FROM, 1:] = 0
        return network.backward(slopes / (SHARDS * BATCH), traces), abs(slopes[:, 0])

    for spell in progress(np.array_split(moments, 1 + len(moments) // 100), "learning"):
        positives = draw(near, 0.2, POSITIVES_IN_BATCH, len(spell))
        negatives = draw(~near, 0.1, BATCH - POSITIVES_IN_BATCH, len(spell))
        for moment, shards in zip(spell, np.dstack([positives, negatives]), strict=True):
            tasks = zip(shards, random.spawn(SHARDS), [moment] * SHARDS, strict=True)
            gradients, errors = zip(*ordered_map(learn, tasks), strict=True)
            lessons.errors[shards] = errors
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


def _chance(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
