"""Training the second stage on what it will meet: proposals, well and badly placed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.boxes import overlaps
from hoglab.detection.mining import is_background, random_background
from hoglab.detection.network import BATCH, Adam, Layer
from hoglab.detection.verifier import OUTPUTS, Verifier, offsets
from hoglab.detection.views import Jitter, Random, View, Views, jittered, vary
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
PEAK_RATE = 2e-3
OFFSET_WEIGHT = 0.25
SHOWN_FOR_A_VIEW = 120
"""Windows shown to the network for each fresh view of a photo."""
CUT_FOR_A_VIEW = 14, 24
"""Jittered objects, and proposals."""
MOST_IN_A_ROUND = 1500
"""Views' worth of windows held at once. More views than this each give fewer."""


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


def teach(
    verifier: Verifier,
    propose: Callable[[View], Boxes],
    views: Views,
    layers: list[Layer],
    windows: int,
    rounds: int,
) -> None:
    """Show the network about so many windows. Each round adds fresh ones to the hardest so far."""
    random = np.random.default_rng(0)
    steps = max(1, windows // rounds // (SHARDS * BATCH))
    wished = max(4, windows // rounds // SHOWN_FOR_A_VIEW)
    count = max(wished, -(-views.cycle // rounds))
    objects, proposals = np.multiply(CUT_FOR_A_VIEW, min(wished, MOST_IN_A_ROUND) / count)
    copies = max(objects / views.objects_in_a_view, 1 / count)
    kept: list[Lessons] = []

    def from_view(view: View) -> Lessons:
        return _gather(verifier, view, propose(view), copies, int(np.ceil(proposals)), bool(kept))

    with single_threaded_blas():
        for round_index in range(rounds):
            lessons = Lessons.join([*kept, *views.map(from_view, count, "proposing")])
            if not kept:
                sample = lessons.windows[:: 1 + len(lessons.windows) // 500]
                optimiser = Adam(verifier.network.initialise(sample, layers, OUTPUTS).weights_)
            moments = (round_index + np.arange(0.5, steps) / steps) / rounds
            _practise(verifier, optimiser, lessons, moments, random)
            hardest = np.argsort(-lessons.errors, kind="stable")[: len(lessons.errors) // 4 + 1]
            kept = [lessons.take(hardest)]
            del lessons


def _gather(
    verifier: Verifier, view: View, proposals: Boxes, copies: float, most: int, trained: bool
) -> Lessons:
    """Jittered objects, and the `most` hardest proposals, before and after their correction."""
    window, random = verifier.window, view.random
    parts = []
    for share, jitter in ((0.6, NEAR), (0.4, FAR)):
        anchors, angles = jittered(window.anchors(view.copies(share * copies)), jitter, random)
        parts.append(_label(verifier, view, anchors, angles))
    # An easy task may leave the cascade no false alarm, yet the network must know background.
    anywhere = random_background(view.photo, window.aspect, view.min_size, 1, WRONG, random)
    parts.append(_label(verifier, view, anywhere))
    proposals = proposals[_usable(proposals, view)][: 2 * most if trained else most]
    proposed = _label(verifier, view, proposals)
    if trained:
        outputs = verifier.network.predict(proposed.windows)
        proposed.errors[:] = abs(_chance(outputs[:, 0]) - proposed.wanted(outputs[:, 0], True))
        anchors = window.anchors(verifier.shortlist(proposals, outputs))[: most // 2 + 1]
        second = _label(verifier, view, anchors[_usable(anchors, view)])
        hardest = np.argsort(-proposed.errors, kind="stable")[: most - len(second.errors)]
        proposed = Lessons.join([proposed.take(hardest), second])
    return Lessons.join([*parts, proposed])


def _usable(boxes: Boxes, view: View) -> Array:
    unboxed = view.photo if view.upended else replace(view.photo, boxes=view.photo.boxes[:0])
    return is_background(boxes, unboxed, 0.2)


def _label(verifier: Verifier, view: View, anchors: Boxes, angles: Array | None = None) -> Lessons:
    count, truth = len(anchors), view.photo.boxes
    best, moves, doubtful = np.zeros(count), np.zeros((count, 4)), np.zeros(count, bool)
    if count and len(truth) and not view.upended:
        shared = overlaps(anchors, verifier.window.anchors(truth))
        best, moves = shared.max(axis=1), offsets(anchors, truth[shared.argmax(axis=1)])
        apart = (best < 0.25) & (overlaps(anchors, truth, "smaller").max(axis=1) < 0.8)
        doubtful = apart & view.may_hide_objects
    windows = verifier.describe(view.image, anchors, angles)
    return Lessons(windows, best, moves, doubtful, np.full(count, 0.3))


def _practise(
    verifier: Verifier, optimiser: Adam, lessons: Lessons, moments: Array, random: Random
) -> None:
    """One step for each moment, a share of the whole training. Hard lessons come up more often."""
    network = verifier.network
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
        negatives = draw(~near, 0.05, BATCH - POSITIVES_IN_BATCH, len(spell))
        for moment, shards in zip(spell, np.dstack([positives, negatives]), strict=True):
            tasks = zip(shards, random.spawn(SHARDS), [moment] * SHARDS, strict=True)
            gradients, errors = zip(*ordered_map(learn, tasks), strict=True)
            lessons.errors[shards] = errors
            rate = PEAK_RATE * min(1, moment / 0.03, 1.5 * (1 - moment))
            optimiser.step([sum(parts) for parts in zip(*gradients, strict=True)], rate)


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
