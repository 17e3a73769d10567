"""The checked config, each study's plan, and what all rules declare alike."""

import re
import sys
from importlib.resources import files
from pathlib import Path

from snakemake.exceptions import WorkflowError

ROOT = Path(str(workflow.current_basedir)).parent
SCRIPTS = ROOT / "scripts"
ENVIRONMENT = str(ROOT / "envs" / "hoglab.yaml")
sys.path.insert(0, str(SCRIPTS))

from hoglab.config.loading import load_config
from hoglab.errors import InputError
from hoglab.planning.digests import digest
from hoglab.planning.interpreter import call_python_by_name
from hoglab.planning.jobs import job_parameters
from hoglab.planning.plan import plan_study

call_python_by_name()

try:
    CONFIG, PLACES = load_config(config, workflow.pathvars.apply("<results>"))
except InputError as error:
    raise WorkflowError(str(error)) from None

PLANS = {study.name: plan_study(study, PLACES) for study in CONFIG.studies}

# Two jobs side by side waste less than one job on two threads, so none takes all the cores.
THREADS = lambda wildcards: max(1, min(8, workflow.cores // 2))


wildcard_constraints:
    study="|".join(map(re.escape, PLANS)),
    shard=r"\d+",
    feature="(?!fusion/)[^/]+",
    classifier="[^/.]+",


def studies(task):
    """A wildcard constraint for rules that serve one kind of study."""
    names = [name for name, plan in PLANS.items() if plan.study.task == task]
    return "|".join(map(re.escape, names)) or "(?!)"


def planned_by(function):
    """Call a function with the study's plan, and the job's other wildcards by name."""

    def ask(wildcards):
        others = dict(wildcards.items())
        return function(PLANS[others.pop("study")], **others)

    return ask


def planned(method):
    """The same for a method of the plan."""
    return planned_by(lambda plan, **others: getattr(plan, method)(**others))


def job(script, settings=lambda wildcards: {}):
    """A job's one parameter: its settings, and a digest of the code that it runs."""
    return lambda wildcards: job_parameters(SCRIPTS / f"{script}.py", settings(wildcards))


def figures(section, title):
    """The folder of one section of a study's report. `snakemake --report` shows it too."""
    return report(
        directory("<results>/{study}/figures/" + section),
        patterns=["{name}.png", "{name}.jpg"],
        caption=f"captions/{section}.rst",
        category="{study}",
        subcategory=title,
        labels={"figure": "{name}"},
    )


def memory(base, per_input=0):
    """Megabytes: a base, and so many for each megabyte of input. A retry gets twice as much."""
    return lambda wildcards, input, attempt: int(
        (base + per_input * input.size_mb) * 2 ** (attempt - 1)
    )


def minutes(base, per_gigabyte=0):
    """A time limit for a cluster, which grows like `memory`."""
    return lambda wildcards, input, attempt: int(
        (base + per_gigabyte * input.size_mb / 1024) * 2 ** (attempt - 1)
    )


def report_settings(wildcards):
    return {"heading": PLANS[wildcards.study].heading(), "templates": templates_digest()}


def front_page_settings(wildcards):
    pages = [{"heading": plan.heading(), "sections": plan.sections()} for plan in PLANS.values()]
    return {"studies": pages, "templates": templates_digest()}


def templates_digest():
    templates = files("hoglab.reporting").joinpath("templates").iterdir()
    return digest({file.name: file.read_text(encoding="utf-8") for file in templates})
