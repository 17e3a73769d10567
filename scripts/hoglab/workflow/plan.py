"""A study's plan: the names of all that it builds. The rules turn these into files and jobs."""

from importlib import import_module
from typing import Any

from hoglab.component import Component
from hoglab.workflow.config.paths import DEMO_FOLDER, Places
from hoglab.workflow.config.study import Study

GIVEN = "model"
"""The name of a finished model that a study is given."""
PLANS = {"classify": "ClassifyPlan", "detect": "DetectPlan"}
"""Each task's plan, which is in the module named after the task."""


class Plan:
    models: list[str]
    """Every model that the study compares."""

    def __init__(self, study: Any, places: Places) -> None:
        self.study = study
        self.places = places

    def to_fit(self) -> list[Component]:
        """The features or scorers that the study fits."""
        raise NotImplementedError

    def heading(self) -> dict[str, Any]:
        """What the top of the study's page says."""
        study = self.study
        return {
            "name": study.name,
            "task": study.task,
            "description": study.description,
            "demo": (self.places.results / DEMO_FOLDER).as_posix() in repr(study),
        }


def plan_study(study: Study, places: Places) -> Any:
    return getattr(import_module(f"hoglab.workflow.{study.task}"), PLANS[study.task])(study, places)
