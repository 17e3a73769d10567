"""The figures and curves of every detector, and the best one's detections for other tools."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.stored_photos import load_sets
from hoglab.evaluation.detectors import BACKGROUND, MISTAKE_COLUMNS, Evaluation, Row
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.scans import Choice
from hoglab.inference.coco_and_mot import export_detections

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output, protocol = snakemake.input, snakemake.output, Protocol(job["iou"], job["aspect"])
choice = Choice.load(files.choice)
validation, tests = load_sets(files.validation), load_sets(files.test)
scans = choice.load_detections(files.validation_scans, validation)
scans |= choice.load_detections(files.test_scans, tests)

Path(output.detections).mkdir(parents=True, exist_ok=True)
tables: dict[str, list[Row]] = defaultdict(list)
confusion, mistakes, names = [], [], [*choice.classes, BACKGROUND]
for split, labelled in (validation | tests).items():
    photos, classes = labelled.photos, labelled.classes
    evaluations = {
        model: Evaluation(scans[split][model], photos, classes, protocol, own, choice.metric)
        for model, own in choice.postprocessors.items()
    }
    best = evaluations[choice.best]
    for model, evaluation in evaluations.items():
        key, figures = {"model": model, "split": split}, evaluation.figures(best)
        tables["metrics"] += [key | {"metric": name, "value": figures[name]} for name in figures]
        tables["classes"] += [key | row for row in evaluation.class_rows()]
        tables["curves"] += [{"split": split} | key | row for row in evaluation.curve_rows()]
    confusion += [[split, name, *row] for name, row in zip(names, best.confusion(), strict=True)]
    if split in (tests or validation):
        mistakes += [[split, *row] for row in best.mistake_rows()]
    if split in tests:
        export_detections(f"{output.detections}/{split}", labelled, best.detections)
        if labelled.is_sequence:
            tables["remedies"] += [{"split": split} | row for row in best.filter_rows()]

for name in ("metrics", "classes", "curves"):
    write_table(pd.DataFrame(tables[name]).round(6), output[name])
write_table(pd.DataFrame(confusion, columns=["split", "true class", *names]), output.confusion)
write_table(pd.DataFrame(mistakes, columns=["split", *MISTAKE_COLUMNS]), output.mistakes)
columns = ["split", "remedy", "hits", "false_alarms", "misses"]
write_table(pd.DataFrame(tables["remedies"], columns=columns), output.remedies)
