"""A scorer's positives and random negatives."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.photo_files import save_windows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
scorer = build("detection", job["scorer"]).prepare(training.shape)
save_windows(snakemake.output.windows, scorer.first_windows(training))
