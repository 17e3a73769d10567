"""Find the principal components of a feature's training vectors."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.folds import Folds
from hoglab.datasets.shards import Shards, take_rows
from hoglab.features.pca import Pca, rows_to_analyse
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
# The most axes to keep, and the most values in them. A classifier that wants more finds its own.
MAX_AXES, MAX_VALUES = 100, 1_000_000

shards = Shards(snakemake.input.vectors)
rows = rows_to_analyse(Folds.load(snakemake.input.samples).fitting(), shards.width)
vectors = take_rows(shards.view(), rows)
axes = min(MAX_AXES, max(3, MAX_VALUES // shards.width), len(vectors) - 1, shards.width)
pca = Pca(components=axes).fit(vectors)
save(pca, snakemake.output.pca)
