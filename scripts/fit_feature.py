"""Fit a feature on the training images, and for each fold if it learns from labels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from _job import start
from hoglab.component import Component, build
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import shards_by_feature
from hoglab.errors import InputError
from hoglab.evaluation.fold_features import combine_for_folds, fit_for_folds
from hoglab.features.impossible import Impossible
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
fitted: Sequence[Component]
try:
    if parts := [load(part) for part in snakemake.input.parts]:
        vectors = shards_by_feature(snakemake.input.part_vectors)
        fitted = combine_for_folds(job["feature"], samples, parts, vectors)
    elif snakemake.input.backbone:
        feature = build("features", job["feature"])
        feature.learn_from(snakemake.input.backbone[0], samples.images(samples.folds.fitting()))
        fitted = [feature]
    else:
        fitted = fit_for_folds(job["feature"], samples, *map(load, snakemake.input.vocabulary))
except InputError as error:
    if not job["sweep_point"]:
        raise
    fitted = [Impossible(problem=str(error))]
save(fitted, snakemake.output.feature)
