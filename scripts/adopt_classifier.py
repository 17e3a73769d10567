"""A finished classifier as the study's model."""

from shutil import copyfile
from typing import TYPE_CHECKING

from _job import start

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start(snakemake)
copyfile(snakemake.input.model, snakemake.output.model)
