"""Turn one shard of the samples into vectors."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from _job import start
from hoglab.arrays import Array
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import write_joined_shard, write_shard
from hoglab.features.base import Feature
from hoglab.features.combined import Combined
from hoglab.features.impossible import Impossible
from hoglab.model_file import load
from hoglab.parallel import shard_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
fits = load(snakemake.input.feature)
if snakemake.wildcards.part == "test":  # The others serve only to validate.
    fits = fits[:1]


def vectors(feature: Feature | Impossible, rows: Array) -> Array:
    if isinstance(feature, Impossible):
        return np.empty((len(rows), 0))
    return feature.transform(samples.images(rows))


if isinstance(fits[0], Combined):
    parts = snakemake.input.part_vectors
    write_joined_shard(snakemake.output.vectors, parts, [fit.scales_ for fit in fits])
else:
    own = shard_of(range(len(samples.sources)), int(snakemake.wildcards.shard), job["shards"])
    rows = np.array(own, int)
    step = fits[0].byte_step() if isinstance(fits[0], Feature) else None
    write_shard(snakemake.output.vectors, [partial(vectors, fit) for fit in fits], rows, step)
