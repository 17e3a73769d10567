"""The one sweep mechanism: vary one setting at a time, then join the best values."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from hoglab.classifiers.base import Classifier
from hoglab.component import Spec, build, with_settings
from hoglab.datasets.folds import Folds
from hoglab.errors import InputError
from hoglab.evaluation.outcome import Outcome
from hoglab.evaluation.validation import Validator
from hoglab.parallel import progress

COLUMNS = ["setting", "point", "split", "metric", "value", "problem"]


@dataclass
class Point:
    """A model to try: a feature by name, and the classifier's settings that differ."""

    setting: str
    value: Any
    feature: str
    changes: dict[str, Any] = field(default_factory=dict)


@dataclass
class Sweep:
    """`validator` opens a feature by name. Only one is open at a time, as each can be large."""

    folds: Folds
    validator: Callable[[str], Validator]
    feature: str
    classifier: Spec
    metric: str

    def __post_init__(self) -> None:
        self._open: dict[str, Validator] = {}
        self._tried: dict[str, tuple[Classifier, Outcome]] = {}
        self.rows: list[list[Any]] = []
        """The table of results, with the columns `COLUMNS`."""
        self.trials: list[tuple[dict[str, str], Classifier]] = []
        """Each point of that table with its fitted classifier, for a later job to test."""

    def run(self, points: list[Point]) -> tuple[str, Classifier, Outcome]:
        """Try all points. Gives the tuned model: its feature's name, classifier and outcome."""
        configured = Point("", None, self.feature)
        best: dict[str, Point] = {}
        self._merit(configured)
        for point in progress(self._in_cheap_order(points), f"sweeping {self.feature}"):
            if self._record(point):
                rivals = [best[point.setting], point] if point.setting in best else [point]
                best[point.setting] = max(rivals, key=self._merit)
        joined = self._joined(list(best.values()))
        winner = max([configured, *best.values(), *joined], key=self._merit)

        classifier = build("classifiers", with_settings(self.classifier, winner.changes))
        outcome = self._validator(winner.feature).run(classifier)
        changes = {k: v for k, v in winner.changes.items() if v != self.classifier.get(k)}
        outcome.notes["changes"] = changes | {
            point.setting: point.value
            for point in points
            if point.feature == winner.feature != self.feature
        }
        return winner.feature, classifier, outcome

    def _in_cheap_order(self, points: list[Point]) -> list[Point]:
        """A feature's points together, and the largest PCA first so that it serves the others."""
        return sorted(points, key=lambda p: (p.feature, -(p.changes.get("pca") or 10**9)))

    def _record(self, point: Point) -> bool:
        """Add a point's rows. An impossible point is noted, and loses no other."""
        label = point.value if isinstance(point.value, str) else json.dumps(point.value)
        try:
            classifier, outcome = self._trial(point)
        except InputError as error:
            self.rows.append([point.setting, label, None, None, None, str(error)])
            return False
        named = {"setting": point.setting, "point": label, "feature": point.feature}
        self.trials.append((named, classifier))
        for split in outcome.decisions:
            if metrics := outcome.metrics(self.folds, split):
                value = metrics.get(self.metric)
                self.rows.append([point.setting, label, split, self.metric, value, None])
        return True

    def _joined(self, best: list[Point]) -> list[Point]:
        """The classifier's best values together, on the best of the feature's points."""
        features = [point for point in best if not point.changes]
        feature = max(features, key=self._merit).feature if features else self.feature
        point = Point("", None, feature, {k: v for p in best for k, v in p.changes.items()})
        try:
            self._trial(point)
        except InputError:
            return []
        return [point]

    def _merit(self, point: Point) -> tuple[float, float]:
        return self._trial(point)[1].merit(self.folds, self.metric)

    def _trial(self, point: Point) -> tuple[Classifier, Outcome]:
        spec = with_settings(self.classifier, point.changes)
        key = json.dumps([point.feature, spec])
        if key not in self._tried:
            classifier = build("classifiers", spec)
            outcome = self._validator(point.feature).run(classifier, whole=False)
            self._tried[key] = classifier, outcome
        return self._tried[key]

    def _validator(self, feature: str) -> Validator:
        if feature not in self._open:
            self._open.clear()
            self._open[feature] = self.validator(feature)
        return self._open[feature]


def classifier_points(feature: str, sweep: dict[str, list[Any]]) -> list[Point]:
    return [
        Point(setting, value, feature, {setting: value})
        for setting, values in sweep.items()
        for value in values
    ]
