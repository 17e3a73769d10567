"""Find the principal components of a feature's training vectors."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.folds import Folds
from hoglab.datasets.shards import Shards
from hoglab.features.pca import Pca, rows_to_analyse
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
LONG_VECTOR = 10_000

shards = Shards(snakemake.input.vectors)
rows = rows_to_analyse(Folds.load(snakemake.input.samples).fitting(), shards.width)
vectors = shards.read(rows)
# Long axes would fill the disk, and the report needs 3. A classifier that wants more finds its own.
axes = 100 if shards.width <= LONG_VECTOR else 3
pca = Pca(components=min(axes, len(vectors) - 1, shards.width)).fit(vectors)
save(pca, snakemake.output.pca)
