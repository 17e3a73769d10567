"""Fit a model that several features share, on the training images."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.samples import Samples
from hoglab.errors import InputError
from hoglab.features.impossible import Impossible
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
vocabulary = build("features", job["vocabulary"])
try:
    vocabulary.fit(samples.images(samples.folds.rows("train")))
except InputError as error:  # Raised again for each feature that needs it.
    vocabulary = Impossible(problem=str(error))
save(vocabulary, snakemake.output.vocabulary)
