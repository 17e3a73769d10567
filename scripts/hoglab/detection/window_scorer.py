"""Scorers that learn from cut windows, in rounds with hard-negative mining between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from hoglab.arrays import Array, Boxes, Image
from hoglab.component import Count, Fraction
from hoglab.data.boxes import with_label
from hoglab.datasets.object_shape import ObjectShape
from hoglab.detection import mining
from hoglab.detection.nms import suppress
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.scorer import Scorer
from hoglab.detection.window import Window, Windows

if TYPE_CHECKING:
    from hoglab.data.photos import Photo
    from hoglab.datasets.training_set import TrainingSet


@dataclass(kw_only=True, eq=False)
class WindowScorer(Scorer):
    """A subclass writes `fit`. The workflow runs the steps of `train` as jobs, mining in shards.

    Round 0 is fitted on the positives and on random negatives. Before each later round, the
    last model scans the training photos, and its worst false alarms join the negatives.
    """

    rounds: Count = 3
    """How many times to train; negatives are mined in between, so 1 means no mining."""
    negatives: Count = 5000
    """Random background windows for the first round."""
    mined: Count = 5000
    """The most false alarms to add before each later round."""
    mined_per_image: Count = 25
    """The most false alarms to take from one photo; raised if photos are too few for `mined`."""
    negative_overlap: Fraction = 0.1
    """A window is background if its IoU with every true box is under this."""

    def choose_window(self, shape: ObjectShape) -> Window:
        raise NotImplementedError

    def prepare(self, shape: ObjectShape) -> Self:
        """Set `window_`. This comes before any training."""
        self.window_ = self.choose_window(shape)
        return self

    def scan(self, pyramid: Pyramid, threshold: float) -> Boxes:
        """(N, 5) boxes in the image with scores of at least `threshold`, before suppression."""
        raise NotImplementedError

    def detect(self, pyramid: Pyramid, threshold: float) -> Boxes:
        return suppress(self.scan(pyramid, threshold), self.suppression, self.overlap)

    def candidates(self, image: Image, min_size: float | None, threshold: float) -> Boxes:
        assert min_size
        return with_label(self.scan(Pyramid(image, self.window_, min_size), threshold), 0)

    def sliding_windows(self) -> list[tuple[int, Window]]:
        return [(0, self.window_)]

    def fit(self, windows: Windows) -> Self:
        """Learn afresh from all the windows so far."""
        raise NotImplementedError

    def describe(self, sets: Sequence[Array]) -> Array:
        """For a scorer with a `classifier` to sweep: its input for each window of each set."""
        raise NotImplementedError

    def train(self, training: "TrainingSet") -> Self:
        windows = self.prepare(training.shape).first_windows(training)
        self.fit(windows)
        for _ in range(1, self.rounds):
            windows.negatives.append(self.mine(training, training.photos).windows)
            self.fit(windows)
        return self

    def first_windows(self, training: "TrainingSet") -> Windows:
        return mining.first_windows(
            training, self.window_, self.mirror, self.negatives, self.negative_overlap
        )

    def mine(self, training: "TrainingSet", photos: Sequence["Photo"]) -> mining.Mined:
        """The worst false alarms in these of the training photos."""
        per_image = max(self.mined_per_image, self.mined // len(training.photos))
        quota = mining.Quota(self.mined, per_image, self.negative_overlap)
        return mining.mine(self, photos, training.shape.min_size, quota)
