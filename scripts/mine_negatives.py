"""Scan a shard of the training photos, and keep the worst false alarms."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.mining import mine
from hoglab.detection.window_files import save_mined
from hoglab.model_file import load
from hoglab.parallel import shard_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
training, bank = load_training(snakemake.input.train), load(snakemake.input.detector).scorer
photos = shard_of(training.photos, int(snakemake.wildcards.shard), job["shards"])
save_mined(snakemake.output.mined, mine(bank, training, photos))
