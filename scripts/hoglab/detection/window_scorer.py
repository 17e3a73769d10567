"""Scorers that slide one window, and the bank that holds one for each class and shape."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
from annotated_types import MinLen

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Count, Fraction, Positive, fitted, require
from hoglab.data.boxes import with_label
from hoglab.detection.detections import Label
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.scorer import Scorer
from hoglab.detection.window import Window, Windows

if TYPE_CHECKING:
    from hoglab.datasets.object_shape import ObjectShape
    from hoglab.datasets.training_set import TrainingSet


@dataclass(kw_only=True, eq=False)
class WindowScorer(Scorer):
    """A subclass writes `choose_window`, `fit` and `scan`, for one shape of one class.

    Round 0 is fitted on the positives, on random negatives and on the other classes' objects.
    Before each later round, the last model scans the training photos, and its worst false alarms
    join the negatives. The workflow runs these steps of `train` as jobs, mining in shards.
    """

    rounds: Count = 3
    """Rounds of training, with hard negative mining in between; 1 means no mining."""
    negatives: Count = 5000
    """Random background windows for the first round."""
    mined: Count = 5000
    """The most false alarms to add before each later round."""
    mined_per_image: Count = 25
    """The most false alarms to take from one photo; raised if photos are too few for `mined`."""
    negative_overlap: Fraction | None = None
    """A window is background if its IoU with every true box of its class is under this. By
    default 0.1; for `hog` with `hues`, 0.35."""

    window_: Window = fitted()
    label_: Label = fitted()
    min_size_: Positive = fitted()

    @property
    def background_overlap(self) -> float:
        return 0.1 if self.negative_overlap is None else self.negative_overlap

    def choose_window(self, shape: "ObjectShape") -> Window:
        raise NotImplementedError

    def fit(self, windows: Windows) -> Self:
        """Learn afresh from all the windows so far, and set `floor_`."""
        raise NotImplementedError

    def scan(self, pyramid: Pyramid, threshold: float) -> Boxes:
        """(N, 5) boxes in the image with scores of at least `threshold`, before suppression."""
        raise NotImplementedError

    @classmethod
    def scan_together(
        cls, scorers: Sequence[Self], pyramids: Sequence[Pyramid], threshold: float
    ) -> list[Boxes]:
        """`scan` for several scorers on one image. A subclass may share features among them."""
        return [
            one.scan(pyramid, threshold) for one, pyramid in zip(scorers, pyramids, strict=True)
        ]

    def describe(self, sets: Sequence[Array]) -> Array:
        """For a scorer with a `classifier` to sweep: its input for each window of each set."""
        raise NotImplementedError

    def prepare(self, shape: "ObjectShape") -> Self:
        """Take on one shape of one class. This comes before any training."""
        self.window_ = self.choose_window(shape)
        self.label_, self.min_size_ = shape.label, shape.min_size
        return self

    def bank(self, shapes: Sequence["ObjectShape"]) -> "WindowBank":
        """A prepared copy for each shape.

        Each of N copies gets 1 / sqrt(N) of the negatives, so the cost grows slower than N.
        """
        share = len(shapes) ** -0.5
        negatives, mined = (max(1, round(share * count)) for count in (self.negatives, self.mined))
        model = replace(self, negatives=negatives, mined=mined)
        colour = any(shape.colour for shape in shapes)  # All scan the same pixels.
        members = [deepcopy(model).prepare(replace(shape, colour=colour)) for shape in shapes]
        return WindowBank.of(members)

    def train(self, training: "TrainingSet") -> "WindowBank":
        from hoglab.detection.mining import train_in_rounds  # Using a model needs no data sets.

        return train_in_rounds(self.bank(training.shapes), training)

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        return WindowBank.of([self]).candidates(image, min_size, threshold)

    def sliding_windows(self) -> list[tuple[int, Window]]:
        return [(self.label_, self.window_)]


@dataclass(kw_only=True, eq=False)
class WindowBank(Scorer):
    """Window scorers of one kind, for all the classes and shapes of a study."""

    members: Annotated[list[WindowScorer], MinLen(1)]

    @classmethod
    def of(cls, members: list[WindowScorer]) -> Self:
        one = members[0]
        return cls(
            members=members, mirror=one.mirror, suppression=one.suppression, overlap=one.overlap
        )

    def fit(self, windows: Iterable[Windows]) -> Self:
        for member, own in zip(self.members, windows, strict=True):
            member.fit(own)
        self.floor_ = min(member.floor_ for member in self.members)
        return self

    def pyramids(self, image: Image, min_size: float | None = None) -> list[Pyramid]:
        """One for each member. They share the image's halvings."""
        shared = Pyramid(image, self.members[0].window_, min_size=1)
        return [shared.for_window(one.window_, min_size or one.min_size_) for one in self.members]

    def scan(self, pyramids: Sequence[Pyramid], threshold: float) -> list[Boxes]:
        return self.members[0].scan_together(self.members, pyramids, threshold)

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        found = zip(self.members, self.scan(self.pyramids(image, min_size), threshold), strict=True)
        return np.vstack([with_label(boxes, member.label_) for member, boxes in found])

    def sliding_windows(self) -> list[tuple[int, Window]]:
        return [window for member in self.members for window in member.sliding_windows()]

    def check(self) -> None:
        require(len(set(map(type, self.members))) == 1, "members of one kind")
