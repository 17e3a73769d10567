"""The report's section on the best detector's hits, false alarms and misses."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.stored_photos import load_sets
from hoglab.detection.photo_files import load_scans
from hoglab.evaluation.matching import Protocol
from hoglab.reporting.mistakes import Review
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, protocol = snakemake.input, Protocol(job["iou"], job["aspect"])
choice, tests = json.loads(Path(files.choice).read_text()), load_sets(files.test)
best, scans = choice["best"], load_scans(files.scans, job["names"], tests)

section = Section("Hits and mistakes", snakemake.output.figures)
for split, one in tests.items():
    found, threshold = scans[split][best], choice["thresholds"][best]
    review = Review(split, one.photos, found, protocol, threshold)
    review.show(section, Path(snakemake.output.frames) / split)
section.text(
    "The worst false alarms on the validation photos are in the folder false-alarms, as crops and "
    "as boxes. Copy the true false alarms to your negatives, add the rows of objects that lack a "
    "label to your boxes, and run again."
)
section.save()
