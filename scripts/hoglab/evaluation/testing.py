"""Running a classify study's finished models, and the points of its sweeps, on the test set."""

from collections.abc import Iterator, Sequence
from typing import Any

from hoglab.arrays import Array
from hoglab.classifiers.base import Classifier, reject_blanks
from hoglab.datasets.folds import Folds
from hoglab.evaluation.outcome import measure
from hoglab.evaluation.validation import FoldMatrix
from hoglab.features.base import Feature


def decide_model(model: Any, vectors: Array) -> Array:
    """The decisions of an `ImageClassifier`, from the vectors that its feature gave."""
    return reject_blanks(model.classifier.decisions(vectors), model.feature.is_blank(vectors))


def measure_points(
    classifiers: Sequence[Classifier],
    feature: Feature,
    training: FoldMatrix,
    vectors: Array,
    tests: Folds,
) -> Iterator[dict[str, float]]:
    """The test figures of a sweep's classifiers, which were all fitted on `training`."""
    blank = feature.is_blank(vectors)
    for decisions in training.decide_unseen(classifiers, vectors):
        yield measure(reject_blanks(decisions, blank), tests.labels, len(tests.classes))
