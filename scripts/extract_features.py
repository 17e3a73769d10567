"""Turn one shard of the samples into vectors."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from _job import start
from hoglab.arrays import Array
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import shard_rows, shards_by_feature, write_shard
from hoglab.features.impossible import Impossible
from hoglab.model_file import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
views = load(snakemake.input.feature)
if snakemake.wildcards.part == "test":  # The others serve only to validate.
    views = views[:1]
parts = shards_by_feature(snakemake.input.part_vectors)


def vectors(view: int, rows: Array) -> Array:
    if isinstance(views[view], Impossible):
        return np.empty((len(rows), 0))
    if parts:
        return views[view].join([part.read(rows, view) for part in parts])
    return views[view].transform(samples.images(rows))


rows = shard_rows(len(samples.sources), int(snakemake.wildcards.shard), job["shards"])
write_shard(snakemake.output.vectors, [partial(vectors, view) for view in range(len(views))], rows)
