"""The figures and curves of every detector, and the best one's detections for other tools."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.export import write_coco_results, write_mot
from hoglab.data.tables import write_table
from hoglab.datasets.stored_photos import load_sets
from hoglab.detection.photo_files import load_scans
from hoglab.evaluation.detectors import curve_rows, metric_rows, remedy_rows
from hoglab.evaluation.matching import Protocol

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output = snakemake.input, snakemake.output
choice, protocol = json.loads(Path(files.choice).read_text()), Protocol(job["iou"], job["aspect"])
validation, tests = load_sets(files.validation), load_sets(files.test)
scans = load_scans(files.validation_scans, job["names"], validation)
scans |= load_scans(files.test_scans, job["names"], tests)

metrics, curves, remedies = [], [], []
for split, one in (validation | tests).items():
    named = {"split": split}
    metrics += [named | row for row in metric_rows(scans[split], one.photos, protocol, choice)]
    curves += [named | row for row in curve_rows(scans[split], one.photos, protocol)]

Path(output.detections).mkdir(parents=True, exist_ok=True)
for split, one in tests.items():
    found, threshold = scans[split][choice["best"]], choice["thresholds"][choice["best"]]
    write_coco_results(f"{output.detections}/{split}.coco.json", one, found)
    write_mot(f"{output.detections}/{split}.mot.txt", one, found)
    listed = [
        [str(photo.path), *box]
        for photo, boxes in zip(one.photos, found, strict=True)
        for box in boxes.round(4)
    ]
    columns = ["image", "x", "y", "width", "height", "score"]
    write_table(pd.DataFrame(listed, columns=columns), f"{output.detections}/{split}.csv")
    if one.is_sequence:
        rows = remedy_rows(found, one.photos, protocol, threshold)
        remedies += [{"split": split} | row for row in rows]

write_table(pd.DataFrame(metrics, columns=["model", "split", "metric", "value"]), output.metrics)
write_table(pd.DataFrame(curves), output.curves)
columns = ["split", "remedy", "hits", "false_alarms", "misses"]
write_table(pd.DataFrame(remedies, columns=columns), output.remedies)
