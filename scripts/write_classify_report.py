"""A classify study's page: the delivered model, the comparison, and then each stage."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.samples import ImageFiles
from hoglab.data.tables import write_table
from hoglab.datasets.audit import Audit
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import Samples
from hoglab.datasets.shards import shards_by_feature
from hoglab.evaluation.comparison import Comparison
from hoglab.evaluation.costs import write_costs
from hoglab.evaluation.previous_run import Answers
from hoglab.inference.classifying import read_predictions
from hoglab.inference.onnx_export import can_export
from hoglab.model_file import load
from hoglab.reporting.classify import comparison as side_by_side
from hoglab.reporting.classify import curves, mistakes, model
from hoglab.reporting.opening import show_export, write_summary
from hoglab.reporting.pages import read_sections, write_study_page
from hoglab.reporting.section import Section
from hoglab.reporting.sweeps import SWEEP_COLUMNS, level_lines, read_sweeps, show_sweeps
from hoglab.reporting.unlabelled import show_labels
from hoglab.reporting.viewer import Viewer
from hoglab.workflow.ledger import LAST_ANSWERS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output = snakemake.input, snakemake.output
titles = "Model", "Comparison", "Classifiers", "Sweeps", "Curves", "Mistakes", "Unlabelled"
sections = [Section(title, output.figures) for title in titles]
opening, compared, classifiers, swept, thresholds, errors, unlabelled = sections
viewer, last_answers = Viewer(output.viewer), Path(output.page).parent / LAST_ANSWERS
paths = dict(zip(job["models"], files.models or [files.model], strict=True))
delivered = load(files.model)
first = delivered.models()[0]
best, results, answers = job["models"][0], [], None
sweeps = pd.DataFrame(columns=SWEEP_COLUMNS)

images = ImageFiles([])
for name, table in zip(job["applied"], files.applied, strict=True):
    rows = read_predictions(Path(table))
    show_labels(unlabelled, name, rows, table, first.pixel_range, is_lead=not files.tested)
    images = ImageFiles([row.image for row in rows], first.max_side, pixel_range=first.pixel_range)
if files.tested:
    trained, tests = list(map(Samples.load, files.samples)), Samples.load(*files.test_samples)
    images = tests.images(tests.folds.rows("test")) if tests.has_images else images
timed = model.images_to_time(images)
costs = {name: model.cost_of(path, timed) for name, path in paths.items()}

if files.tested:
    folds = Folds.load(*files.samples, *files.test_samples)
    comparison = Comparison.load(folds, job, files.outcomes, *files.tested)
    items, tables = Audit.load(*files.test_samples).items, {Path(t).stem: t for t in files.tables}
    answers, change = model.compare_runs(comparison, tests, items, Answers.load(last_answers))
    best, results = comparison.best(), [model.result_of(comparison, change)]
    if trained:
        side_by_side.show_comparison(compared, comparison, costs, tables["metrics"], output.costs)
        model.explain_names(compared, paths)
        side_by_side.show_errors(classifiers, comparison, tables["metrics"])
        side_by_side.show_parameters(classifiers, comparison)
        shards = dict(zip(job["features"], shards_by_feature(files.vectors), strict=True))
        side_by_side.show_own_figures(classifiers, comparison, paths, shards)
    if job["swept"]:
        sweeps = read_sweeps(job["swept"], files.sweeps, files.tested_sweeps[0], folds)
        configured = {name: side_by_side.settings_of(comparison, name) for name in job["swept"]}
        tuned = {name: side_by_side.settings_of(comparison, f"{name}.tuned") for name in configured}
        levels = level_lines(comparison, job["level_lines"])
        show_sweeps(swept, sweeps, output.sweeps, configured, tuned, levels, folds.names)
        sweeps = sweeps.assign(split=sweeps.split.map(folds.names))
    if comparison.has_roc:
        curves.show_roc(thresholds, comparison, tables["roc"], job["roc_convention"])
    if comparison.is_calibrated:
        curves.show_thresholds(thresholds, comparison, tables["predictions"])
        curves.show_reliability(thresholds, comparison, tables["predictions"])
    mistakes.show_classes(errors, comparison, tables["classes"])
    mistakes.show_confusion(errors, comparison, tables["confusion"])
    review = mistakes.Review(errors, comparison, viewer)
    review.show_answers(tests, tables["predictions"], tables["mistakes"])
    if trained:
        review.show_suspects(trained[0], tables["mislabelled"])
model.show_model(opening, best, files.model, costs[best], results)
if can_export(delivered):
    show_export(opening, files.model)

contents = [section.content() for section in sections]
stages = read_sections(files.early_sections) + contents[2:] + read_sections(files.late_sections)
write_study_page(output, job["heading"], contents[:2], stages)
viewer.save(job["heading"])
write_table(sweeps, output.sweeps)
write_costs(costs, output.costs)
write_summary(output.summary, best, results)
if answers:
    answers.save(last_answers)
