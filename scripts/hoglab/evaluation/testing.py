"""Running the points of a classify study's sweeps on the test set."""

from collections.abc import Iterator, Sequence

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, reject_blanks
from hoglab.datasets.folds import Folds
from hoglab.evaluation.outcome import measure
from hoglab.evaluation.validation import FoldMatrix
from hoglab.features.base import Feature


def measure_points(
    classifiers: Sequence[Classifier],
    feature: Feature,
    training: FoldMatrix,
    vectors: Array,
    tests: Folds,
) -> Iterator[dict[str, float]]:
    """The test figures of a sweep's classifiers, which were all fitted on `training`."""
    blank = feature.is_blank(vectors)
    decided = training.decide_unseen(classifiers, vectors)
    for classifier, decisions in zip(classifiers, decided, strict=True):
        log_odds = classifier.calibrated(reject_blanks(decisions, blank))
        yield measure(reject_blanks(log_odds, blank), tests, "test")
