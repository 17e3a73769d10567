"""Default detect studies on data sets of several classes: accuracy, CPU time and scan time.

python benchmarks/several_classes.py DATA_DIR WORK_DIR [SET...] [--scans]

The sets are bccd, fruit and aquarium. `--scans` also trains a model for each class alone, and
compares scan times. Those models get a third of the usual training, and the usual networks.
"""

from timing import best_seconds  # isort: skip

import argparse
import resource
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

import hoglab
from hoglab.arrays import Image
from hoglab.data.files import list_images
from hoglab.data.images import read_image
from hoglab.detection.detector import Detector
from hoglab.parallel import set_threads

COMMAND = Path(sys.executable).with_name("hoglab")
SETS = {
    "bccd": ("test", "JPEGImages"),
    "fruit": ("test", "test"),
    "aquarium": ("valid", "valid/images"),
}
"""The split that each is scored on, and the folder of the photos that scans are timed on."""
TIMED_PHOTOS = 30


def run_study(work: Path, name: str, **keys: Any) -> float:
    """From scratch, report included. Gives the CPU seconds of all its processes."""
    shutil.rmtree(work / "results" / name, ignore_errors=True)
    config = {"studies": [{"name": name, "task": "detect", **keys}]}
    (work / f"{name}.yaml").write_text(yaml.safe_dump(config))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [COMMAND, "run", f"{name}.yaml", "--cores", "1"]
    subprocess.run(command, cwd=work, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure_accuracy(data: Path, work: Path, name: str) -> None:
    seconds = run_study(work, name, dataset=str(data / name))
    classes = pd.read_csv(work / "results" / name / "tables/classes.csv")
    classes = classes[classes.split == SETS[name][0]].set_index("class")
    print(
        f"{name} {SETS[name][0]}: mAP50 {classes.ap.mean():.3f}, worst F1 {classes.f1.min():.2f}, "
        f"{seconds:.0f} CPU s; AP {classes.ap.round(3).to_dict()}",
        flush=True,
    )


def scan_all(detector: Detector, images: list[Image]) -> None:
    for image in images:
        detector.detect(image)


def measure_scans(data: Path, work: Path, name: str) -> None:
    detectors = {name: hoglab.load(work / "results" / name / "model.npz")}
    for index, class_name in enumerate(detectors[name].classes):
        keys = {"class": class_name, "scorers": {"channels": {"windows": 100_000}}}
        run_study(work, f"{name}-{index}", dataset=str(data / name), **keys)
        detectors[class_name] = hoglab.load(work / f"results/{name}-{index}/model.npz")
    images = [read_image(path) for path in list_images(data / name / SETS[name][1])[:TIMED_PHOTOS]]
    seconds = best_seconds({key: partial(scan_all, one, images) for key, one in detectors.items()})
    times = {key: round(1e3 * total / len(images), 1) for key, total in seconds.items()}
    together, *alone = times.values()
    print(
        f"{name}, ms a photo: {times}. All classes take {together / max(alone):.2f}x the slowest "
        f"class's time, and {together / np.mean(alone):.2f}x the mean.",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("sets", nargs="*", default=list(SETS))
    parser.add_argument("--scans", action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    set_threads(1)
    for set_name in options.sets:
        measure_accuracy(options.data.resolve(), options.work, set_name)
        if options.scans:
            measure_scans(options.data.resolve(), options.work, set_name)
