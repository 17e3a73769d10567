"""Make the demo's data."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.demo import generate

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start(snakemake)
generate(Path(snakemake.output.folder))
