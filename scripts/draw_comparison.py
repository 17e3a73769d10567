"""ROC curves, fusion, and the best model's classes, mistakes and probabilities."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import Samples
from hoglab.evaluation.comparison import Comparison
from hoglab.reporting.classifiers import describe_given
from hoglab.reporting.confusion import show_classes, show_confusion, show_examples
from hoglab.reporting.probabilities import show_reliability, show_suspects
from hoglab.reporting.roc import describe_fusion, show_roc
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files = snakemake.input
trained = [Samples.load(folder) for folder in files.samples]
tests = Samples.load(files.test_samples)
folds = Folds.load(*files.samples, files.test_samples)
comparison = Comparison.load(folds, job, files.outcomes, files.tested)
title = "ROC curves and mistakes" if comparison.has_roc else "Mistakes"
section = Section(title, snakemake.output.figures)
if not trained:
    describe_given(section, comparison)
describe_fusion(section, comparison)
if comparison.has_roc:
    show_roc(section, comparison, files.roc, job["roc_convention"])
show_classes(section, comparison, files.classes)
show_confusion(section, comparison, files.confusion)
if tests.has_images:
    show_examples(section, comparison, [*trained, tests], files.predictions)
if comparison.is_calibrated:
    show_reliability(section, comparison, files.predictions)
if trained:
    show_suspects(section, comparison, trained[0], files.suspects)
section.save()
