"""Keep the model that validates best."""

from shutil import copyfile
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.folds import Folds
from hoglab.evaluation.comparison import Comparison

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
best = Comparison.load(Folds.load(files.samples), job, files.outcomes).best()
copyfile(files.models[job["models"].index(best)], snakemake.output.model)
