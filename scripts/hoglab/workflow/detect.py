"""The files and settings of a detect study's jobs."""

import json
from typing import Any

from hoglab.detection.scorer import Scorer
from hoglab.detection.window_scorer import WindowScorer
from hoglab.model_file import load
from hoglab.workflow.apply import apply_results, apply_sections
from hoglab.workflow.config.detect import DetectStudy, Photos
from hoglab.workflow.digests import fingerprint
from hoglab.workflow.jobs import Sources
from hoglab.workflow.plan import Plan

Settings = dict[str, Any]

GIVEN = "model"
"""The name of a finished model that a study is given."""


class DetectPlan(Plan):
    study: DetectStudy

    def sections(self) -> list[str]:
        names = ["photos", "scorers", "detectors", "mistakes"] if self._is_tested() else []
        return self.figures(*names) + apply_sections(self)

    def results(self) -> list[str]:
        names = ["model.npz"]
        names += ["tables/metrics.csv", "detections"] if self._is_tested() else []
        names += ["models", "false-alarms"] if self.study.train else []
        return [f"{self.folder}/{name}" for name in names] + apply_results(self)

    def stages(self) -> dict[str, list[str]]:
        stages = {"train": self.detectors(), "sweeps": self.tunings(), "detect": self.results()}
        tested = {"data": self.figures("photos"), "evaluate": self.figures("detectors", "mistakes")}
        return stages | tested if self._is_tested() else stages

    def names(self) -> list[str]:
        """Of the study's detectors."""
        return [GIVEN] if self.study.model else list(self.study.scorers)

    def given_model(self) -> str:
        return self.study.model

    def adoption_settings(self) -> Settings:
        study = self.study
        # The file may change, and so may the code that reads it.
        watched = {"fingerprint": fingerprint(study.model), "scorer": self.scorer(GIVEN)}
        keys = "min_size", "metric"
        return {key: getattr(study, key) for key in keys} | {"name": GIVEN} | watched

    def data_inputs(self) -> list[str]:
        return self._sources().inputs()

    def data_paths(self, **_: str) -> list[str]:
        return list(self._sources().paths)

    def audit_settings(self) -> Settings:
        study = self.study
        keys = "train", "aspect", "min_size", "validation_share", "test_share", "seed"
        audit = {key: getattr(study, key) for key in keys} | {"test": self._test_splits()}
        return {"audit": audit, "fingerprints": self._sources().fingerprints()}

    def naming(self) -> Settings:
        """What the report calls each split."""
        names = zip(self._test_splits(), self.study.test, strict=True)
        return {"titles": {"validation": "validation", "test": "test"} | dict(names)}

    def scorer_settings(self, scorer: str, **_: str) -> Settings:
        return {"scorer": self.study.scorers[scorer].component}

    def tuning_settings(self, scorer: str) -> Settings:
        tuning = {"sweep": self.study.scorers[scorer].sweep, "aspect": self.study.aspect}
        return self.scorer_settings(scorer) | tuning

    def shard_settings(self, scorer: str, **_: str) -> Settings:
        return {"scorer": self.scorer(scorer), "shards": self.study.shards}

    def scorer(self, name: str) -> Scorer:
        """A job that loads a detector has its scorer among the settings, for the code's digest."""
        study = self.study
        return load(study.model).scorer if study.model else study.scorers[name].component

    def tuning(self, scorer: str, **_: str) -> list[str]:
        return [self._work(scorer, "tuning.json")] if self.study.scorers[scorer].sweep else []

    def tunings(self) -> list[str]:
        return [path for scorer in self.study.scorers for path in self.tuning(scorer)]

    def mined_before(self, scorer: str, round_index: str) -> list[str]:
        """Round by round, each in its shards."""
        return [
            self._work(scorer, f"mined{earlier}-{shard}.npz")
            for earlier in range(int(round_index))
            for shard in range(self.study.shards)
        ]

    def detector(self, scorer: str, **_: str) -> str:
        if self.study.model:
            return f"{self.folder}/model.npz"
        component = self.study.scorers[scorer].component
        in_rounds = isinstance(component, WindowScorer)
        return self._work(
            scorer, f"round{component.rounds - 1}.npz" if in_rounds else "trained.npz"
        )

    def detectors(self) -> list[str]:
        return [self.detector(scorer) for scorer in self.names()]

    def scorer_names(self) -> Settings:
        return {"names": self.names()}

    def validation_scans(self) -> list[str]:
        return self._scans("validation") if self.study.train else []

    def test_scans(self) -> list[str]:
        return self._scans("test")

    def matching(self) -> Settings:
        protocol = {"iou": self.study.iou, "aspect": self.study.aspect}
        return self.scorer_names() | {"protocol": protocol}

    def choice_settings(self) -> Settings:
        study = self.study
        return self.matching() | {"metric": study.metric, "false_alarms": study.false_alarms}

    def comparison_settings(self) -> Settings:
        varied = [
            {"model": name, "family": entry.family, "setting": setting, "value": json.dumps(value)}
            for name, entry in self.study.scorers.items()
            for setting, value in entry.varied.items()
        ]
        return self.report_settings() | {"varied": varied}

    def report_settings(self) -> Settings:
        return self.matching() | self.naming()

    def _is_tested(self) -> bool:
        return bool(self.study.train or self.study.test)

    def _scans(self, part: str) -> list[str]:
        """Scorer by scorer, each in its shards."""
        return [
            self._work(scorer, f"{part}-{shard}.npz")
            for scorer in self.names()
            for shard in range(self.study.shards)
        ]

    def _test_splits(self) -> dict[str, Photos]:
        """The first test set is the split `test`, and any other `test-<name>`."""
        return {
            f"test-{name}" if index else "test": source
            for index, (name, source) in enumerate(self.study.test.items())
        }

    def _sources(self) -> Sources:
        sources = self.study.sources()
        return Sources(self.places, [path for source in sources for path in source.paths()])

    def _work(self, scorer: str, name: str) -> str:
        return f"{self.folder}/work/scorers/{scorer}/{name}"
