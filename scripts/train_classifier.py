"""Validate and train one classifier on one feature, at its configured settings."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.component import build
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import image_settings
from hoglab.datasets.shards import Shards
from hoglab.evaluation.validation import Validator
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folds = Folds.load(snakemake.input.samples)
shards = Shards(snakemake.input.vectors)
classifier = build("classifiers", job["classifier"])
feature = load(snakemake.input.feature)[0]
pca = map(load, snakemake.input.pca)
validator = Validator.of_shards(folds, feature, shards, job["metric"], *pca)
outcome = validator.run(classifier)

model = ImageClassifier(
    classes=folds.classes,
    feature=feature,
    classifier=classifier,
    **image_settings(snakemake.input.samples),
)
save(model, snakemake.output.model)
outcome.notes["feature"] = snakemake.wildcards.feature
outcome.save(snakemake.output.outcome)
