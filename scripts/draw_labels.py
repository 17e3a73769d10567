"""The report's section on the unlabelled inputs of a classify study."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.inference.classifying import read_predictions
from hoglab.model_file import load
from hoglab.reporting.labelling import show_labels
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
section = Section("Unlabelled inputs", snakemake.output.figures)
pixel_range = load(snakemake.input.model).models()[0].pixel_range
for name, table in zip(job["names"], snakemake.input.tables, strict=True):
    show_labels(section, name, read_predictions(Path(table)), table, pixel_range)
section.save()
