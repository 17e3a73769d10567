"""Check, decode and split a classify study's data."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.sampling import gather_samples

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folder = Path(snakemake.output.samples)
folder.mkdir(parents=True, exist_ok=True)
gather_samples(job, folder).save(folder)
