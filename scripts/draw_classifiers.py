"""Every model's errors and free parameters, and the figures that classifiers offer."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.classifiers.base import Classifier
from hoglab.component import find_class
from hoglab.datasets.folds import Folds
from hoglab.datasets.shards import shards_by_feature
from hoglab.evaluation.comparison import Comparison
from hoglab.model_file import load
from hoglab.reporting.classifiers import describe_best, show_merits, show_parameters
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
folds = Folds.load(snakemake.input.samples, snakemake.input.test_samples)
comparison = Comparison.load(folds, job, snakemake.input.outcomes, snakemake.input.tested)
section = Section("Classifiers", snakemake.output.figures)
describe_best(section, comparison)
show_merits(section, comparison, snakemake.input.metrics)
show_parameters(section, comparison)

shards = dict(zip(job["features"], shards_by_feature(snakemake.input.vectors), strict=True))
rows = folds.rows("train")
for (model, outcome), file in zip(comparison.outcomes.items(), snakemake.input.models, strict=True):
    spec = outcome.notes.get("classifier", {})
    as_configured = spec and "changes" not in outcome.notes
    # Most offer no figure, and their vectors need not be read.
    if as_configured and find_class("classifiers", spec["kind"]).figures != Classifier.figures:
        vectors = shards[model.partition("/")[0]].read(rows)
        for figure in load(file).classifier.figures(vectors, folds.labels[rows]):
            section.component_figure(figure, model)
section.save()
