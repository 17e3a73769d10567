"""Detect in an unlabelled input: a table, annotated frames and video."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.clips import find_clips
from hoglab.detection.detections import Detections
from hoglab.inference.footage import annotate_footage
from hoglab.model_file import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

entry = start(snakemake)["entry"]
detector = load(snakemake.input.model)
annotate_footage(
    Path(entry["path"]),
    find_clips([entry["path"]], entry["fps"], detector.pixel_range),
    lambda image, frame: Detections.of(
        detector.detect(image, entry["threshold"], entry["min_size"]), detector.classes
    ),
    entry,
    snakemake.output,
)
