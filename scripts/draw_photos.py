"""The report's section on a detect study's data."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_sets, load_training
from hoglab.reporting.photos import show_photos
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
section = Section("Photos", snakemake.output.figures)
sets = load_sets(files.validation, files.test)
training = load_training(files.train) if "validation" in sets else None
show_photos(section, training, sets, job["titles"], files.left_out)
section.save()
