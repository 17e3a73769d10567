"""A finished classifier's decisions on the test set."""

from typing import TYPE_CHECKING

import numpy as np

from _job import start
from hoglab.classifiers.image_classifier import IMAGES_AT_ONCE
from hoglab.datasets.samples import Samples
from hoglab.model_file import load
from hoglab.parallel import progress

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start(snakemake)
model, tests = load(snakemake.input.model), Samples.load(snakemake.input.test_samples)
rows = tests.folds.rows("test")
batches = progress(np.array_split(rows, len(rows) // IMAGES_AT_ONCE + 1), "batch")
decisions = np.concatenate([model.decide(tests.images(batch)) for batch in batches])
np.savez(snakemake.output.decisions, decisions)
