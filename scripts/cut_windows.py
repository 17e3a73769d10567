"""A scorer's positives and first negatives, for each class and shape."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.mining import first_windows
from hoglab.detection.window_files import save_windows

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
bank = build("detection", job["scorer"]).bank(training.shapes)
save_windows(snakemake.output.windows, first_windows(bank, training))
