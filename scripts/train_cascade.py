"""Train the first stage of the `channels` scorer."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.channels.cascade_stage import CascadeStage
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
save(CascadeStage(**job["stage"]).train(training), snakemake.output.proposer)
