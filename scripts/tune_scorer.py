"""Sweep the settings of a scorer's classifier on windows."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training, load_validation
from hoglab.evaluation.window_tuning import tune

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
scorer, training = build("detection", job["scorer"]), load_training(files.train)
_, validation = load_validation(files.validation)
tuning = tune(scorer, job["sweep"], training, files.windows, validation.photos, job["aspect"])
Path(snakemake.output.tuning).write_text(json.dumps(tuning))
