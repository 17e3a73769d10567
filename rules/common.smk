# The checked config, each study's plan, and what all rules declare alike.

import os
import re
import sys
from importlib.resources import files
from pathlib import Path

from snakemake.exceptions import WorkflowError
from snakemake.path_modifier import PathModifier
from snakemake.pathvars import Pathvars

ROOT = Path(str(workflow.current_basedir)).parent
SCRIPTS = ROOT / "scripts"
ENVIRONMENT = str(ROOT / "envs" / "hoglab.yaml")
sys.path.insert(0, str(SCRIPTS))
# Snakemake puts the scripts last on a job's path, where an installed hoglab would hide them.
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [str(SCRIPTS), os.getenv("PYTHONPATH")])))

from hoglab.workflow.config.loading import load_config
from hoglab.errors import InputError
from hoglab.workflow.digests import digest
from hoglab.workflow.interpreter import call_python_by_name
from hoglab.workflow.jobs import job_parameters
from hoglab.workflow.plan import plan_study
from hoglab.workflow.resources import memory, minutes

call_python_by_name()

# As a `module` with a `prefix`, Snakemake would move the jobs' files but not the paths in their
# settings. So the prefix becomes part of <results>, which both are made from.
PATHVARS = workflow.pathvars
RESULTS = workflow.modifier.path_modifier.replace_prefix(PATHVARS.apply("<results>"))
if RESULTS != PATHVARS.apply("<results>"):
    workflow.modifier.path_modifier = PathModifier(None, None, workflow)
    workflow.modifier.pathvars = Pathvars.from_module(PATHVARS.items | {"results": RESULTS})

try:
    CONFIG, PLACES = load_config(config, RESULTS)
except InputError as error:
    raise WorkflowError(str(error)) from None

PLANS = {study.name: plan_study(study, PLACES) for study in CONFIG.studies}

# Two jobs side by side waste less than one job on two threads, so none takes all the cores.
# A cluster's profile sets --max-threads, which a job on a node sees just as its submitter did.
MAX_THREADS = workflow.resource_settings.max_threads
THREADS = lambda wildcards: MAX_THREADS or max(1, min(8, workflow.cores // 2))


wildcard_constraints:
    study="|".join(map(re.escape, PLANS)),
    shard=r"\d+",
    feature="(?!fusion/)[^/]+",
    classifier="[^/.]+",


def studies(task):
    """A wildcard constraint for rules that serve one kind of study."""
    names = [name for name, plan in PLANS.items() if plan.study.task == task]
    return "|".join(map(re.escape, names)) or "(?!)"


def detect_studies(with_model):
    """The same for the detect studies that are given a finished model, or that are not."""
    plans = [plan for plan in PLANS.values() if plan.study.task == "detect"]
    names = [plan.study.name for plan in plans if bool(plan.study.model) == with_model]
    return "|".join(map(re.escape, names)) or "(?!)"


def scan_threads(wildcards):
    """A study with one scorer has one job at a time, which may as well take every core."""
    return THREADS(wildcards) if len(PLANS[wildcards.study].names()) > 1 else 16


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
        directory(f"<results>/{{study}}/figures/{section}"),
        patterns=["{name}.png", "{name}.jpg"],
        caption=f"captions/{section}.rst",
        category="{study}",
        subcategory=title,
        labels={"figure": "{name}"},
    )


def report_settings(wildcards):
    return {"heading": PLANS[wildcards.study].heading(), "templates": templates_digest()}


def front_page_settings(wildcards):
    pages = [{"heading": plan.heading(), "sections": plan.sections()} for plan in PLANS.values()]
    return {"studies": pages, "templates": templates_digest()}


def templates_digest():
    templates = files("hoglab.reporting").joinpath("templates").iterdir()
    return digest({file.name: file.read_text(encoding="utf-8") for file in templates})
