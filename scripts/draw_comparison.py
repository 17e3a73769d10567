"""ROC curves, fusion, and the best model's mistakes."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import Comparison
from hoglab.reporting.confusion import show_confusion, show_examples
from hoglab.reporting.roc import describe_fusion, show_roc
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
samples, tests = Samples.load(files.samples), Samples.load(files.test_samples)
folds = Folds.load(files.samples, files.test_samples)
comparison = Comparison.load(folds, job, files.outcomes, files.tested)
title = "ROC curves and mistakes" if comparison.has_roc else "Mistakes"
section = Section(title, snakemake.output.figures)
describe_fusion(section, comparison)
if comparison.has_roc:
    show_roc(section, comparison, snakemake.input.roc, job["roc_convention"])
show_confusion(section, comparison, snakemake.input.confusion)
if samples.has_images:
    show_examples(section, comparison, samples, tests, snakemake.input.predictions)
section.save()
