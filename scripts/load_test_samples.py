"""Check and decode a classify study's test data, and leave out its copies of training samples."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.sampling import load_test_samples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

load_test_samples(start(snakemake), Path(snakemake.input.samples), Path(snakemake.output.samples))
