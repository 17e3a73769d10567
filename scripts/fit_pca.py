"""Find the principal components of a feature's training vectors."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.data.folds import Folds
from hoglab.data.shards import Shards, take_rows
from hoglab.features.pca import Pca
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
AXES_KEPT = 100  # A classifier that wants more finds its own.

training = Folds.load(snakemake.input.samples).fitting()
vectors = take_rows(Shards(snakemake.input.vectors).view(), training)
pca = Pca(components=min(AXES_KEPT, len(vectors) - 1, vectors.shape[1])).fit(vectors)
save(pca, snakemake.output.pca)
