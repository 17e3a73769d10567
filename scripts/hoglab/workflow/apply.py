"""The jobs that apply a study's best model to unlabelled inputs or to region proposals."""

from typing import Any

from hoglab.workflow.config.apply import ApplyEntry
from hoglab.workflow.jobs import Sources
from hoglab.workflow.plan import Plan


def apply_sections(plan: Plan) -> list[str]:
    # Without entries the section stays empty, but its job still clears away removed ones.
    return plan.figures("apply")


def apply_results(plan: Plan) -> list[str]:
    return [path for entry in plan.study.apply for path in _results(plan, f"apply-{entry.name}")]


def proposal_sections(plan: Plan) -> list[str]:
    return plan.figures("proposals") if plan.study.proposals else []


def proposal_results(plan: Plan) -> list[str]:
    return _results(plan, "proposals") if plan.study.proposals else []


def footage_paths(plan: Plan, name: str) -> list[str]:
    return [_entry(plan, name).path]


def footage_inputs(plan: Plan, name: str) -> list[str]:
    return Sources(plan.places, footage_paths(plan, name)).inputs()


def check_settings(plan: Plan, name: str) -> dict[str, Any]:
    path = _entry(plan, name).path
    return {"path": path, "fingerprints": Sources(plan.places, [path]).fingerprints()}


def apply_settings(plan: Any, name: str) -> dict[str, Any]:
    scorers = [plan.scorer(scorer) for scorer in plan.names()]
    return dict(_entry(plan, name)) | check_settings(plan, name) | {"scorers": scorers}


def apply_summaries(plan: Plan) -> list[str]:
    return [f"{plan.folder}/work/apply-{entry.name}.json" for entry in plan.study.apply]


def section_settings(plan: Plan) -> dict[str, Any]:
    return {"folder": plan.folder, "names": [entry.name for entry in plan.study.apply]}


def proposal_inputs(plan: Plan) -> list[str]:
    return _proposal_sources(plan).inputs()


def proposal_settings(plan: Plan) -> dict[str, Any]:
    classifiers = [entry.component for entry in plan.study.classifiers.values()]
    watched = {"fingerprints": _proposal_sources(plan).fingerprints(), "classifiers": classifiers}
    return dict(plan.study.proposals) | watched


def _proposal_sources(plan: Plan) -> Sources:
    return Sources(plan.places, [plan.study.proposals.file, plan.study.proposals.images])


def _entry(plan: Plan, name: str) -> ApplyEntry:
    return next(entry for entry in plan.study.apply if entry.name == name)


def _results(plan: Plan, name: str) -> list[str]:
    return [f"{plan.folder}/tables/{name}.csv", f"{plan.folder}/frames/{name}"]
