"""Training, validation and test curves for each swept setting."""

from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.folds import Folds
from hoglab.reporting.section import Section
from hoglab.reporting.sweeps import read_sweeps, show_sweeps

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folds = Folds.load(snakemake.input.samples, snakemake.input.test_samples)
sweeps = read_sweeps(job["swept"], snakemake.input.sweeps, snakemake.input.tested)
if "test" not in folds.splits().values():
    sweeps = sweeps[sweeps.split != "test"]
write_table(sweeps.assign(split=sweeps.split.map(folds.names)), snakemake.output.table)

metrics = pd.read_csv(snakemake.input.metrics)
metrics = metrics[metrics.metric.isin(sweeps.metric)].set_index("split")
levels = {
    model: (other.partition("/")[2], metrics[metrics.model == other].value.to_dict())
    for model, other in job["level_lines"].items()
}
section = Section("Sweeps", snakemake.output.figures)
show_sweeps(section, sweeps, snakemake.output.table, levels, folds.names)
section.save()
