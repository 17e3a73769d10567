"""The one sweep mechanism: vary one setting at a time, then combine the best values."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

from hoglab.classifiers.base import Classifier
from hoglab.component import Spec, build, setting_types, with_settings
from hoglab.datasets.folds import Folds
from hoglab.errors import InputError
from hoglab.evaluation.outcome import Outcome
from hoglab.evaluation.validation import Validator
from hoglab.parallel import progress
from hoglab.saving.checks import conformed

COLUMNS = ["setting", "point", "split", "metric", "value", "problem"]
COMBINED = "combined"
"""In the table, the `setting` of the best values together. Its `point` is a JSON object."""
MAX_EXTENSIONS = 3
"""Values that are added to one range, at most."""


@dataclass
class Point:
    """A model to try: a feature by name, and the classifier's settings that differ."""

    setting: str
    value: Any
    feature: str
    changes: dict[str, Any] = field(default_factory=dict)

    def settings(self) -> dict[str, Any]:
        """The values that it stands for, the feature's among them."""
        return self.value if self.setting == COMBINED else {self.setting: self.value}


@dataclass
class Sweep:
    """`validator` opens a feature by name. Only one is open at a time, as each can be large."""

    folds: Folds
    validator: Callable[[str], Validator]
    feature: str
    classifier: Spec
    metric: str
    extend: bool = True
    """Whether a classifier's range grows while its best value lies at an edge."""

    def __post_init__(self) -> None:
        self._open: dict[str, Validator] = {}
        self._tried: dict[str, tuple[Classifier, Outcome]] = {}
        self._possible: dict[str, list[Point]] = {}
        self.rows: list[list[Any]] = []
        """The table of results, with the columns `COLUMNS`."""
        self.trials: list[tuple[dict[str, str], Classifier]] = []
        """Each point of that table with its fitted classifier, for a later job to test."""

    def run(self, points: list[Point]) -> tuple[str, Classifier, Outcome]:
        """Try all points. Gives the tuned model: its feature's name, classifier and outcome."""
        for point in progress(self._in_cheap_order(points), "point"):
            self._record(point)
        for own in self._possible.values():
            if self.extend and own[0].changes:
                self._extend(own)
        winner = self._winner()
        classifier = build("classifiers", with_settings(self.classifier, winner.changes))
        outcome = self._validator(winner.feature).run(classifier)
        kept = {key: self.classifier[key] for key in self._possible if key in self.classifier}
        outcome.notes["changes"] = kept | winner.settings()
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
        self._possible.setdefault(point.setting, []).append(point)
        named = {"setting": point.setting, "point": label, "feature": point.feature}
        self.trials.append((named, classifier))
        for split in outcome.decisions:
            if metrics := outcome.metrics(self.folds, split):
                value = metrics.get(self.metric)
                self.rows.append([point.setting, label, split, self.metric, value, None])
        return True

    def _extend(self, points: list[Point]) -> None:
        """Step past the edge while it beats all the other `points`, which each step joins."""
        setting = points[0].setting
        for _ in range(MAX_EXTENSIONS):
            figures = {p.value: self._merit(p)[0] for p in points if type(p.value) in (int, float)}
            value = value_past_edge(figures)
            is_listed = [setting, json.dumps(value)] in (row[:2] for row in self.rows)
            if value is None or is_listed or not self._allows(setting, value):
                return
            if not self._record(Point(setting, value, self.feature, {setting: value})):
                return

    def _allows(self, setting: str, value: float) -> bool:
        *parts, name = setting.split(".")
        owner = reduce(getattr, parts, build("classifiers", self.classifier))
        try:
            conformed(value, setting_types(type(owner))[name])
        except ValueError:
            return False
        return True

    def _winner(self) -> Point:
        """The configured settings win a tie, and a single change wins one with several."""
        configured = Point(COMBINED, {}, self.feature)
        best = [max(own, key=self._merit) for own in self._possible.values()]
        single, combined = max([configured, *best], key=self._merit), self._combined(best)
        try:
            wins = self._merit(combined) > self._merit(single)
        except InputError:
            return single
        return combined if wins and self._record(combined) else single

    def _combined(self, best: list[Point]) -> Point:
        """The classifier's best values together, on the best of the feature's points."""
        of_features = sorted((p for p in best if not p.changes), key=self._merit, reverse=True)[:1]
        changes = {key: value for point in best for key, value in point.changes.items()}
        values = {point.setting: point.value for point in of_features} | changes
        feature = of_features[0].feature if of_features else self.feature
        return Point(COMBINED, values, feature, changes)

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


def value_past_edge(figures: dict[Any, float]) -> float | None:
    """The next value of a range whose first or last value alone has the highest figure.

    The range goes on in equal steps if it ends in them, and otherwise by its last ratio.
    """
    for values in (sorted(figures), sorted(figures, reverse=True)):
        if len(values) > 1 and figures[values[-1]] > max(figures[each] for each in values[:-1]):
            before, edge = values[-2:]
            step = edge - before
            is_even = len(values) > 2 and abs(before - values[-3] - step) < 1e-6 * abs(step)
            value = edge + step if is_even or min(before, edge) <= 0 else edge * edge / before
            value = round(value) if isinstance(edge, int) else float(f"{value:.3g}")
            return None if value == edge else value
    return None
