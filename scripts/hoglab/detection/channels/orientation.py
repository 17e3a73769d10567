"""Whether objects have a right way up, judged from their own pixels."""

from collections.abc import Iterable
from enum import Enum, auto

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.photos import Photo
from hoglab.detection.channels.augmentation import Jitter, jittered
from hoglab.detection.channels.channel_image import ChannelImage
from hoglab.detection.window import Window
from hoglab.features.channels import BRIGHTNESS, FLOORS, mirrored

WINDOW = Window(size=(32, 32), object_size=(28.0, 28.0))
JITTER = Jitter(0.07, 0, 0)
"""Hides a labeller's habit of drawing boxes a little high or low."""
JUDGED_IMAGES = 400
"""So many are enough to decide."""
MIN_BOXES = 5
"""Fewer boxes of a class say nothing."""
MAX_BOXES_OF_A_CLASS = 8
"""In one image."""
CLEARLY, HARDLY = 0.8, 0.68
"""The shares of right guesses from which objects are upright, and under which they are not."""


class Orientation(Enum):
    UPRIGHT = auto()
    """Upside down, no class looks like itself. So upended photos are safe background."""
    UNCLEAR = auto()
    """Upended photos teach nothing for sure, and are not used."""
    EITHER_WAY_UP = auto()
    """Upended objects are further examples."""
    ANY = auto()
    """So are those on their side. Only the user can say so, with `upright: false`."""


def judge_orientation(images: Iterable[tuple[Image, Photo]], mirror: bool) -> Orientation:
    """By how well each class's objects can be told from their own upside-down copies.

    Only gradients count: light from above does not give a ball an upright.
    """
    differences, labels, random = [], [], np.random.default_rng(0)
    for image, photo in images:
        earlier = np.tril(photo.labels[:, None] == photo.labels, -1).sum(axis=1)
        chosen = photo.select(earlier < MAX_BOXES_OF_A_CLASS)
        cut = ChannelImage(image, FLOORS).windows(jittered(chosen.boxes, JITTER, random)[0], WINDOW)
        windows = cut.astype(np.float32) + (mirrored(cut) if mirror else 0)
        # A flip is a mirroring and a half turn, and that turn keeps each gradient's orientation.
        upended = mirrored(windows)[:, :, ::-1, ::-1]
        differences.append((windows - upended)[:, :BRIGHTNESS])
        labels.append(chosen.labels)
    vectors, classes = np.concatenate(differences), np.concatenate(labels)
    guesses = [_right_guesses(vectors[classes == label]) for label in np.unique(classes)]
    at_least, at_most = np.transpose(guesses)
    if at_least.min() >= CLEARLY:
        return Orientation.UPRIGHT
    if at_least.max() < HARDLY and at_most.mean() < HARDLY:
        return Orientation.EITHER_WAY_UP
    return Orientation.UNCLEAR


def _right_guesses(differences: Array) -> tuple[float, float]:
    """The share of objects whose top and bottom differ as the others' do, less and plus its error.

    Leaving each one out of its own template keeps that share at a half if there is no upright.
    """
    if len(differences) < MIN_BOXES:
        return 0, 1
    vectors = differences.reshape(len(differences), -1)
    vectors = vectors / (np.sqrt(np.mean(vectors**2, axis=0)) + 1)
    agreement = np.einsum("ij,ij->i", vectors, vectors.sum(axis=0) - vectors)
    share, error = float(np.mean(agreement > 0)), 0.5 / np.sqrt(len(vectors))
    return share - error, share + error
