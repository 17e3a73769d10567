"""Check and decode a classify study's test data, and leave out its copies of training samples."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.pixel_range import as_range
from hoglab.datasets.audit import Audit
from hoglab.datasets.sampling import load_new_samples, load_test_samples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job, folder = start(snakemake), Path(snakemake.output.samples)
if model := job["given"]:
    audit = Audit.without_training(job["near_duplicates"])
    audit.pixel_range = as_range(model["pixel_range"])
    study = job | {"max_side": model["max_side"]}
    load_new_samples(study, model["classes"], model["tables"], folder, audit)
else:
    load_test_samples(job, Path(snakemake.input.samples[0]), folder)
