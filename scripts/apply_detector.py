"""Detect in an unlabelled input: a table, annotated frames and video."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.clips import find_clips
from hoglab.inference.footage import annotate_footage
from hoglab.model_file import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
detector = load(snakemake.input.model)
annotate_footage(
    Path(job["path"]),
    find_clips([job["path"]], job["fps"]),
    lambda image, frame: detector.detect(image, job["threshold"], job["min_size"]),
    job,
    snakemake.output,
)
