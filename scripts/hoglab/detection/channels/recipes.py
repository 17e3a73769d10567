"""How the networks are trained and used: one way for an object of one shape, one for the rest.

A cascade places an object of one shape well, so its networks mostly reject false alarms. With
several classes or shapes, proposals fit badly, and most of the work is box regression.
"""

from typing import Any, NamedTuple

from hoglab.detection.channels.augmentation import Jitter


class Recipe(NamedTuple):
    jitters: list[tuple[float, Jitter]]
    """The shares of the sampled objects that get each jitter."""
    objects: int
    hits: int
    """Jittered objects, and proposals near an object, that an average image gives."""
    ranking_noise: float
    """Added to the cascade's scores when proposals are picked, so that weak ones are seen too."""
    second_pass: int
    """So many of an image's best proposals are also mined at their regressed boxes."""
    kept_share: float
    """The chance that an example with no error stays for another round."""
    positive_from: float
    regressed_from: float
    """The IoUs from which a window is drawn as a positive, and teaches its offsets and class."""
    positives_in_batch: int
    offset_weight: float
    """Of the box regression in the loss."""
    uses_muon: bool
    """For the filters, in place of Adam."""
    refiner_settings: dict[str, Any]
    """Those that differ from `Refiner`'s defaults."""


ONE_SHAPE = Recipe(
    jitters=[(0.6, Jitter(0.025, 0.035, 0.05)), (0.4, Jitter(0.09, 0.13, 0.05))],
    objects=12,
    hits=3,
    ranking_noise=0,
    second_pass=0,
    kept_share=1,
    positive_from=0.4,
    regressed_from=0.35,
    positives_in_batch=11,
    offset_weight=0.25,
    uses_muon=False,
    refiner_settings={},
)

VARIED = Recipe(
    jitters=[(0.45, Jitter(0.03, 0.04, 0.05, 0.1)), (0.55, Jitter(0.12, 0.16, 0.05, 0.35))],
    objects=24,
    hits=8,
    ranking_noise=1.4,
    second_pass=32,
    kept_share=0.3,
    positive_from=0.35,
    regressed_from=0.3,
    positives_in_batch=16,
    offset_weight=0.6,
    uses_muon=True,
    refiner_settings={
        "max_stretch": 6.0,
        "quick_first_pass": True,
        "second_pass_weights": (0.6, 0.7),
        "merge_overlaps": (0.7, 0.65),
        "soft_suppression": (0.45, 1.0, 0.65),
    },
)
