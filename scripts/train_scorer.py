"""Train a scorer that does its own mining."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.detector import Detector
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
scorer = build("detection", job["scorer"]).train(training)
save(
    Detector(scorer=scorer, classes=training.classes),
    snakemake.output.detector,
)
