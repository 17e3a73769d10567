# The checked config, each study's plan, and what all rules declare alike.

import os
import re
import sys
from contextlib import contextmanager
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

from hoglab import own_modules
from hoglab.errors import InputError
from hoglab.terminal.summary import SUMMARY
from hoglab.workflow.config.loading import load_config
from hoglab.workflow.config.paths import DEMO_FOLDER
from hoglab.workflow.digests import templates_digest
from hoglab.workflow.inputs import Wildcards, each, fill, first_of
from hoglab.workflow.interpreter import call_python_by_name
from hoglab.workflow.jobs import Sources, job_parameters
from hoglab.workflow.plan import plan_study
from hoglab.workflow.resources import memory, minutes

call_python_by_name()

# As a `module` with a `prefix`, Snakemake would move the jobs' files but not the paths in their
# settings. So the prefix becomes part of <results>, which both are made from.
PATHVARS = workflow.pathvars
RESULTS = workflow.modifier.path_modifier.replace_prefix(PATHVARS.apply("<results>"))
RESULTS = RESULTS.replace(os.sep, "/")  # Snakemake matches paths as text.
if RESULTS != PATHVARS.apply("<results>"):
    workflow.modifier.path_modifier = PathModifier(None, None, workflow)
    workflow.modifier.pathvars = Pathvars.from_module(PATHVARS.items | {"results": RESULTS})

fill_results = lambda path: path.replace("<results>", RESULTS)


@contextmanager
def plain_errors():
    """Snakemake shows its own kind of error without a traceback."""
    try:
        yield
    except InputError as error:
        raise WorkflowError(str(error)) from None


own_modules.look_beside(workflow.configfiles)
with plain_errors():
    CONFIG, PLACES = load_config(config, RESULTS)
own_modules.hand_over_to_jobs()

PLANS = {study.name: plan_study(study, PLACES) for study in CONFIG.studies}
STUDIES = list(PLANS)
TEMPLATES = templates_digest()

# Files that both kinds of study write.
BEST_MODEL = "<results>/{study}/model.npz"
METRICS = "<results>/{study}/tables/metrics.csv"
SWEEPS = "<results>/{study}/tables/sweeps.csv"
SAMPLE_TABLE = "<results>/{study}/tables/samples.csv"
LEFT_OUT = "<results>/{study}/tables/left-out.csv"

# What a rule may ask about a job, from its wildcards `w`.
plan = lambda w: PLANS[w.study]
study = lambda w: plan(w).study
models = lambda w: plan(w).models
shards = lambda w: range(study(w).shards)
training_paths = lambda w: [path for one in study(w).training_sets() for path in one.paths()]
test_paths = lambda w: [path for one in study(w).test_sets() for path in one.paths()]
data_paths = lambda w: study(w).paths()
is_trained = lambda w: bool(study(w).train)

# Two jobs side by side waste less than one job on two threads, so none takes all the cores.
# A cluster's profile sets --max-threads, which a job on a node sees just as its submitter did.
MAX_THREADS = workflow.resource_settings.max_threads
THREADS = lambda wildcards: MAX_THREADS or max(1, min(8, workflow.cores // 2))
# For the first and the last steps, which have nothing beside them unless there is another study.
THREADS_IF_ALONE = lambda wildcards: 16 if len(PLANS) == 1 else THREADS(wildcards)


wildcard_constraints:
    study="|".join(map(re.escape, PLANS)),
    part="train|validation|test",
    shard=r"\d+",
    feature="(?!fusion/)[^/]+",
    classifier="[^/.]+",


def studies(task, when=lambda w: True):
    """A wildcard constraint for rules that serve one kind of study."""
    jobs = [Wildcards(study=name) for name in STUDIES]
    names = [w.study for w in jobs if study(w).task == task and when(w)]
    return "|".join(map(re.escape, names)) or "(?!)"


def by_task(**paths):
    """An input function that gives the paths listed for the study's task."""
    return lambda w: each(*paths.get(study(w).task, []))(w)


def made_by_rules(paths):
    """An input function for those of a job's data that a rule generates or downloads."""
    return lambda w: Sources(PLACES, paths(w)).inputs()


def fingerprints(paths):
    """The setting `files`, which changes when the rest of that data, the user's own, does."""
    return lambda w: Sources(PLACES, paths(w)).fingerprints()


def job(script, *keys, **values):
    """A job's one parameter. Only what is in here, or its inputs, makes the job run again.

    It holds these `keys` of the study, these `values` (each may be a function of the wildcards),
    and a digest of the code of the script and of any component among them.
    """

    def parameters(w):
        settings = {key: getattr(study(w), key) for key in keys}
        settings |= {key: value(w) if callable(value) else value for key, value in values.items()}
        return job_parameters(SCRIPTS / f"{script}.py", settings)

    return parameters


def scan_threads(wildcards):
    """A study with one scorer has one job at a time, which may as well take every core."""
    return THREADS(wildcards) if len(models(wildcards)) > 1 else 16


def figures(section, title):
    """A folder of a study's figures. `snakemake --report` shows them too."""
    return report(
        directory(f"<results>/{{study}}/figures/{section}"),
        patterns=["{name}.svg", "{name}.png", "{name}.jpg"],
        caption=f"captions/{section}.rst",
        category="{study}",
        subcategory=title,
        labels={"figure": "{name}"},
    )
