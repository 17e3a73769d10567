"""A detect study's page: the delivered model, the comparison, and then each stage."""

import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.clips import find_clips
from hoglab.datasets.audit import Audit
from hoglab.datasets.stored_photos import load_sets
from hoglab.evaluation.costs import TIMED_IMAGES, write_costs
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.previous_run import Answers
from hoglab.evaluation.scans import Choice
from hoglab.inference.onnx_export import can_export
from hoglab.model_file import load
from hoglab.reporting.detect import curves, mistakes, model
from hoglab.reporting.detect.comparison import show_comparison
from hoglab.reporting.detect.scorers import show_scorers, show_tuning
from hoglab.reporting.detect.study import Study
from hoglab.reporting.opening import show_export, write_summary
from hoglab.reporting.pages import read_sections, write_study_page
from hoglab.reporting.section import Section
from hoglab.reporting.sheets import spread
from hoglab.reporting.unlabelled import show_footage
from hoglab.reporting.viewer import Viewer
from hoglab.workflow.ledger import LAST_ANSWERS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output = snakemake.input, snakemake.output
titles = "Model", "Comparison", "Scorers", "Curves", "Mistakes", "Unlabelled"
sections = [Section(title, output.figures) for title in titles]
opening, compared, scorers, thresholds, errors, unlabelled = sections
viewer, last_answers = Viewer(output.viewer), Path(output.page).parent / LAST_ANSWERS
Path(output.frames).mkdir(parents=True, exist_ok=True)
choice, results, answers = Choice.load(files.choice), [], None
paths = {name: f"{folder}/{name}.npz" for folder in files.models for name in job["models"]}
paths = paths or {choice.best: files.model}
detectors = {name: load(path) for name, path in paths.items()}

if files.tables:
    validation, tests = load_sets(*files.validation), load_sets(*files.test)
    scans = choice.load_detections(files.validation_scans, validation)
    scans |= choice.load_detections(files.test_scans, tests)
    found = {split: by_model[choice.best] for split, by_model in scans.items()}
    protocol, tables = Protocol(job["iou"], job["aspect"]), {Path(t).stem: t for t in files.tables}
    study = Study(choice, protocol, validation | tests, found, tables)
    photos = spread(study.sets[study.shown[0]].photos, TIMED_IMAGES)
    images = [photo.read() for photo in photos]
else:
    clips = find_clips(job["footage"], pixel_range=detectors[choice.best].pixel_range)
    images = [frame.load() for clip in clips[:1] for frame in islice(clip.frames(), TIMED_IMAGES)]
costs = {name: model.cost_of(detectors[name], path, images) for name, path in paths.items()}

if files.tables:
    items = Audit.load(*files.audit).items
    answers, changes = model.compare_runs(study, items, Answers.load(last_answers))
    results = [model.result_of(study, split, change) for split, change in changes.items()]
    show_comparison(compared, study, costs, output.costs, job["varied"])
    model.explain_names(compared, detectors)
    show_scorers(scorers, detectors)
    curves.show_thresholds(thresholds, study)
    for split in study.shown:
        curves.show_curves(thresholds, study, split)
        mistakes.Review(study, split, viewer).show(errors, Path(output.frames, split))
        if study.has_several_classes:
            mistakes.show_confusion(errors, study, split)
    if validation:
        errors.text(mistakes.FEEDBACK)
tunings = {Path(path).parent.name: json.loads(Path(path).read_text()) for path in files.tunings}
show_tuning(scorers, detectors, tunings, output.sweeps, output.roc)
for name, summary in zip(job["applied"], files.applied, strict=True):
    show_footage(unlabelled, name, json.loads(Path(summary).read_text()), is_lead=not results)
best = choice.best
model.show_model(opening, best, detectors[best], files.model, costs[best], results, images)
if can_export(detectors[best]):
    show_export(opening, files.model)

contents = [section.content() for section in sections]
write_study_page(output, job["heading"], contents[:2], read_sections(files.sections) + contents[2:])
viewer.save(job["heading"])
write_costs(costs, output.costs)
write_summary(output.summary, best, results)
if answers:
    answers.save(last_answers)
