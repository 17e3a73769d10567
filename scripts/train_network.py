"""Train one network of the `channels` scorer."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.channels.network_stage import NetworkStage
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
proposer, index = load(snakemake.input.proposer), int(snakemake.wildcards.network)
save(NetworkStage(**job["stage"]).train(training, proposer, index), snakemake.output.refiner)
