"""Fit a model that several features share, on the training images."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.data.samples import Samples
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
vocabulary = build("features", job["vocabulary"])
vocabulary.fit(samples.images(samples.folds.rows("train")))
save(vocabulary, snakemake.output.vocabulary)
