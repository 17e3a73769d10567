"""Train a one-stage detector on a pretrained backbone."""

import math
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.arrays import Boxes, Image
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training, load_validation
from hoglab.deep.backbones import Backbone
from hoglab.detection.detector import Detector
from hoglab.evaluation.detection_metrics import measure
from hoglab.evaluation.matching import Protocol
from hoglab.model_file import save
from hoglab.parallel import ordered_map
from hoglab.workflow.digests import digest

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

CURVE_PHOTOS = 48

job = start(snakemake)
training = load_training(snakemake.input.train)
backbone = Backbone.find(snakemake.input.backbone[0])
photos = [one for one in load_validation(snakemake.input.validation)[1].photos if len(one.boxes)]
photos = photos[:: math.ceil(len(photos) / CURVE_PHOTOS)]


def validate(detect: Callable[[Image], Boxes]) -> float:
    found = list(ordered_map(lambda photo: detect(photo.read()), photos))
    return measure(found, photos, Protocol(job["iou"], job["aspect"]))["ap"]


# Snakemake deletes the outputs of a job that was killed, so the checkpoint cannot be one.
unfinished = Path(snakemake.output.detector).with_name(".unfinished")
data = [
    Path(path).read_text("utf-8") for path in (snakemake.input.train, snakemake.input.validation)
]
checkpoint = unfinished / f"{digest([job, data, backbone.origin])}.pt"
unfinished.mkdir(exist_ok=True)
for resized_photos in unfinished.glob("*/"):
    shutil.rmtree(resized_photos)

scorer = build("detection", job["scorer"])
scorer.train(training, job["seed"], backbone, checkpoint, validate)
detector = Detector(scorer=scorer, classes=training.classes, min_size=job["min_size"])
save(detector, snakemake.output.detector)
shutil.rmtree(unfinished)
