"""Sweep the settings of a classifier and its feature, and train with the best."""

from typing import TYPE_CHECKING

from pandas import DataFrame

from _job import start
from hoglab.classifiers.image_classifier import ImageClassifier
from hoglab.data.tables import write_table
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import image_settings
from hoglab.datasets.shards import shards_by_feature
from hoglab.evaluation.outcome import deciding_metric
from hoglab.evaluation.sweeps import COLUMNS, Point, Sweep, classifier_points
from hoglab.evaluation.validation import Validator
from hoglab.features.impossible import check_possible
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folds = Folds.load(snakemake.input.samples)
configured = snakemake.wildcards.feature
shards = dict(zip(job["features"], shards_by_feature(snakemake.input.vectors), strict=True))
files = dict(zip(job["features"], snakemake.input.features, strict=True))


def validator(feature: str) -> Validator:
    fits = load(files[feature])
    check_possible(fits)
    return Validator.of_shards(folds, fits[0], shards[feature], job["metric"])


metric = deciding_metric(job["metric"], folds)
sweep = Sweep(folds, validator, configured, job["classifier"], metric, job["extend_sweeps"])
points = classifier_points(configured, job["sweep"]) + [Point(*p) for p in job["feature_points"]]
winner, classifier, outcome = sweep.run(points)

feature = load(files[winner])[0]
model = ImageClassifier(
    classes=folds.classes,
    feature=feature,
    classifier=classifier,
    **image_settings(snakemake.input.samples),
)
save(model, snakemake.output.model)
save([fitted for _, fitted in sweep.trials], snakemake.output.trials)
outcome.notes |= {"feature": winner, "points": [point for point, _ in sweep.trials]}
outcome.save(snakemake.output.outcome)
write_table(DataFrame(sweep.rows, columns=COLUMNS).round(6), snakemake.output.table)
