"""The report's section on the best detector's hits, false alarms and misses."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_sets
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.scans import Choice
from hoglab.reporting.mistakes import Review
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, protocol = snakemake.input, Protocol(job["iou"], job["aspect"])
choice, tests = Choice.load(files.choice), load_sets(files.test)
scans, postprocessor = (
    choice.load_detections(files.scans, tests),
    choice.postprocessors[choice.best],
)

section = Section("Hits and mistakes", snakemake.output.figures)
for split, labelled in tests.items():
    found = scans[split][choice.best]
    review = Review(split, labelled.photos, found, labelled.classes, protocol, postprocessor)
    review.show(section, Path(snakemake.output.frames) / split)
section.text(
    "The worst false alarms on the validation photos are in the folder false-alarms, as crops and "
    "as boxes. Copy the true false alarms to your negatives, add the rows of objects that lack a "
    "label to your boxes, and run again."
)
section.save()
