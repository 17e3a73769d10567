"""Scan a shard of the training photos, and keep the worst false alarms."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.photo_files import save_mined, shard_of
from hoglab.model_file import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training = load_training(snakemake.input.train)
photos = shard_of(training.photos, int(snakemake.wildcards.shard), job["shards"])
save_mined(snakemake.output.mined, load(snakemake.input.detector).scorer.mine(training, photos))
