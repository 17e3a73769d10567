"""The plan of a detect study: its detectors, by name."""

import json
from typing import Any

from hoglab.component import Component
from hoglab.detection.channels.scorer import BoostedChannels
from hoglab.detection.scorer import Scorer
from hoglab.detection.window_scorer import WindowScorer
from hoglab.model_file import load
from hoglab.workflow.config.detect import DetectStudy
from hoglab.workflow.config.paths import Places
from hoglab.workflow.plan import GIVEN, Plan


class DetectPlan(Plan):
    study: DetectStudy

    def __init__(self, study: DetectStudy, places: Places) -> None:
        super().__init__(study, places)
        self.models = [GIVEN] if study.model else list(study.scorers)

    def given(self) -> dict[str, Any] | None:
        """What the test data must suit, if the study is given a finished model."""
        if not self.study.model:
            return None
        model = load(self.study.model)
        return {"classes": model.classes, "pixel_range": model.pixel_range}

    def scorer(self, name: str) -> Scorer:
        study = self.study
        return load(study.model).scorer if study.model else study.scorers[name].component

    def scorers(self) -> list[Scorer]:
        """A job that may load any detector has these among its settings, for the code's digest."""
        return list(map(self.scorer, self.models))

    def to_fit(self) -> list[Component]:
        return [] if self.study.model else [*self.scorers()]

    def last_round(self, name: str) -> list[int]:
        """The index of the scorer's last round, if it is trained in rounds."""
        scorer = self.scorer(name)
        return [scorer.rounds - 1] if isinstance(scorer, WindowScorer) else []

    def has_stages(self, name: str) -> bool:
        """Whether it is `channels` itself. A user's subclass may have its own `train`."""
        return type(self.scorer(name)) is BoostedChannels

    def has_windows(self) -> bool:
        """Whether it trains a sliding window."""
        return any(isinstance(one, WindowScorer | BoostedChannels) for one in self.to_fit())

    def varied(self) -> list[dict[str, str]]:
        """A row for each setting that `vary` gives a model."""
        return [
            {"model": name, "family": entry.family, "setting": setting, "value": json.dumps(value)}
            for name, entry in self.study.scorers.items()
            for setting, value in entry.varied.items()
        ]
