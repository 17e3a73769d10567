"""Sweep the settings of a scorer's classifier on windows."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training, load_validation
from hoglab.detection.photo_files import load_windows
from hoglab.evaluation.window_tuning import tune

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
shape = load_training(files.train).shape
scorer = build("detection", job["scorer"]).prepare(shape)
photos = load_validation(files.validation)[1].photos
tuning = tune(scorer, job["sweep"], load_windows(files.windows), photos, shape, job["aspect"])
Path(snakemake.output.tuning).write_text(json.dumps(tuning))
