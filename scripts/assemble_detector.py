"""Make a detector of the `channels` scorer's cascade and networks."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.detector import Detector
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
scorer = build("detection", job["scorer"])
scorer.assemble(load(snakemake.input.proposer), list(map(load, snakemake.input.refiners)))
save(
    Detector(scorer=scorer, classes=training.classes),
    snakemake.output.detector,
)
