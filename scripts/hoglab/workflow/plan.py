"""What the rules ask of any study's plan."""

from importlib import import_module
from typing import Any

from hoglab.workflow.config.paths import DEMO_FOLDER, Places
from hoglab.workflow.config.study import Study

PLANS = {"classify": "ClassifyPlan", "detect": "DetectPlan"}
"""Each task's plan, which is in the module named after the task."""


class Plan:
    """The files and settings of one study's jobs."""

    def __init__(self, study: Any, places: Places) -> None:
        self.study = study
        self.places = places
        self.folder = f"{places.results}/{study.name}"

    def figures(self, *sections: str) -> list[str]:
        return [f"{self.folder}/figures/{section}" for section in sections]

    def sections(self) -> list[str]:
        """The figure folders that make up the report, in reading order."""
        raise NotImplementedError

    def stages(self) -> dict[str, list[str]]:
        """The files of each named target: data, features, pca, train, sweeps, evaluate, detect."""
        raise NotImplementedError

    def results(self) -> list[str]:
        """Everything that the study leaves for its user, apart from the report."""
        return [f"{self.folder}/model.npz", f"{self.folder}/tables/metrics.csv"]

    def heading(self) -> dict[str, Any]:
        study = self.study
        return {
            "name": study.name,
            "task": study.task,
            "description": study.description,
            "demo": str(self.places.results / DEMO_FOLDER) in repr(study),
        }


def plan_study(study: Study, places: Places) -> Any:
    return getattr(import_module(f"hoglab.workflow.{study.task}"), PLANS[study.task])(study, places)
