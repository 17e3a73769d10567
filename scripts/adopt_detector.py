"""A finished detector as the study's model."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.evaluation.scans import Choice
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
detector, (name,) = load(snakemake.input.model), job["names"]
detector.min_size = job["min_size"] or detector.min_size
save(detector, snakemake.output.model, compress=True)
choice = Choice(name, job["metric"], detector.classes, {name: detector.postprocessor})
choice.save(snakemake.output.choice)
