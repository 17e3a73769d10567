"""Check, decode and split a classify study's training data."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.sampling import load_training_samples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

load_training_samples(start(snakemake), Path(snakemake.output.samples))
