"""Check and decode a classify study's test data, and leave out its copies of training samples."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.sampling import load_new_samples, load_test_samples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job, folder = start(snakemake), Path(snakemake.output.samples)
if model := job["given"]:
    load_new_samples(
        job | {"max_side": model["max_side"]}, model["classes"], model["tables"], folder
    )
else:
    load_test_samples(job, Path(snakemake.input.samples[0]), folder)
