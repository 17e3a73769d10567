"""The interface of a scorer."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from hoglab.arrays import Boxes
from hoglab.component import Component, Fraction
from hoglab.datasets.object_shape import ObjectShape
from hoglab.detection.nms import Rule, suppress
from hoglab.detection.pyramid import Pyramid
from hoglab.detection.window import Window
from hoglab.figures import Figure

if TYPE_CHECKING:
    from hoglab.datasets.training_set import TrainingSet


@dataclass(kw_only=True, eq=False)
class Scorer(Component):
    """Is trained on labelled photos, then turns an image pyramid into scored boxes.

    A subclass may give these settings its own defaults. Scanning runs on many threads at once.
    """

    mirror: bool = True
    """Whether to train on mirrored positives too."""
    suppression: Rule = "smaller"
    """Measure overlap against the `smaller` box, or the `union` (a centre inside then counts)."""
    overlap: Fraction = 0.65
    """A detection is dropped if it overlaps a better one by more than this."""

    def choose_window(self, shape: ObjectShape) -> Window:
        raise NotImplementedError

    def prepare(self, shape: ObjectShape) -> Self:
        """Set `window_`. This comes before any training."""
        self.window_ = self.choose_window(shape)
        return self

    def train(self, training: "TrainingSet") -> Self:
        """Learn from the whole training set, mining included."""
        raise NotImplementedError

    def scan(self, pyramid: Pyramid, threshold: float) -> Boxes:
        """(N, 5) boxes in the image with scores of at least `threshold`, before suppression.

        Training sets `floor_`, a least score, so `-inf` gives only the candidates worth a curve.
        """
        raise NotImplementedError

    def detect(self, pyramid: Pyramid, threshold: float) -> Boxes:
        """Detections after suppression, best first."""
        return suppress(self.scan(pyramid, threshold), self.suppression, self.overlap)

    def figures(self) -> list[Figure]:
        """Figures of the fitted scorer."""
        return []
