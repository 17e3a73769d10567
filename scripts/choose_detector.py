"""Set each detector's threshold, and choose the best, on the validation photos alone."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.photo_sets import GENERATED
from hoglab.datasets.stored_photos import load_sets
from hoglab.detection.photo_files import load_scans
from hoglab.evaluation.detection_metrics import Curve
from hoglab.evaluation.detectors import best_model
from hoglab.evaluation.matching import Protocol, rank
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, models = snakemake.input, Path(snakemake.output.models)
sets, protocol = load_sets(files.validation), Protocol(job["iou"], job["aspect"])
((split, validation),) = sets.items()
photos, label = validation.photos, validation.classes[0]
scans = load_scans(files.scans, job["names"], sets)[split]

models.mkdir(parents=True, exist_ok=True)
thresholds = {}
for name, path in zip(job["names"], files.detectors, strict=True):
    detector, curve = load(path), Curve.of(rank(scans[name], photos, protocol))
    thresholds[name] = curve.threshold_for(job["false_alarms"], detector.scorer.floor_)
    detector = replace(detector, threshold=thresholds[name], label=label)
    save(detector, models / f"{name}.npz", compress=True)

best = best_model(scans, photos, protocol, job["metric"])
shutil.copyfile(models / f"{best}.npz", snakemake.output.model)
generated = validation.format == GENERATED
choice = {"best": best, "thresholds": thresholds, "generated": generated}
choice |= {"metric": job["metric"], "false_alarms": job["false_alarms"]}
Path(snakemake.output.choice).write_text(json.dumps(choice))
