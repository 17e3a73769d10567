"""Calibrate each detector, set its thresholds and choose the best, on validation photos alone."""

import math
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.photo_sets import GENERATED
from hoglab.datasets.stored_photos import load_sets
from hoglab.evaluation.detectors import best_model
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.operating_point import fit_postprocessor
from hoglab.evaluation.scans import Choice, load_candidates
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output, protocol = snakemake.input, snakemake.output, Protocol(job["iou"], job["aspect"])
sets = load_sets(files.validation)
((split, validation),) = sets.items()
photos, classes, rate = validation.photos, validation.classes, job["false_alarms"]

Path(output.models).mkdir(parents=True, exist_ok=True)
postprocessors, detections = {}, {}
scans = load_candidates(files.scans, job["names"], sets)[split]
for (name, candidates), path in zip(scans.items(), files.detectors, strict=True):
    detector = replace(load(path), classes=classes, category_ids=validation.category_ids)
    detector.pixel_range = photos[0].pixel_range
    floor = detector.scorer.floor_
    postprocessor = fit_postprocessor(candidates, photos, len(classes), protocol, floor, rate)
    save(
        replace(detector, postprocessor=postprocessor), f"{output.models}/{name}.npz", compress=True
    )
    postprocessors[name] = postprocessor
    detections[name] = [postprocessor.apply(found, -math.inf) for found in candidates]

best = best_model(detections, photos, protocol, job["metric"])
shutil.copyfile(f"{output.models}/{best}.npz", output.model)
generated = validation.format == GENERATED
Choice(best, job["metric"], classes, postprocessors, split, generated, rate).save(output.choice)
