"""Every feature and every way of calling hoglab, on a small and a large input.

python benchmarks/interfaces.py DATA_DIR [features|interfaces ...]
"""

from timing import best_seconds  # isort: skip

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import yaml

import hoglab
from hoglab.arrays import Array
from hoglab.component import build
from hoglab.data.files import list_images
from hoglab.data.images import read_image, resize
from hoglab.features import KINDS
from hoglab.parallel import ordered_map, set_threads

COMMAND = Path(sys.executable).with_name("hoglab")


def features(data: Path) -> None:
    """At their defaults, on one thread. Those of the pixel grid shrink an image to 96 px."""
    photos = [read_image(path) for path in list_images(data / "inria/test/images")[::5]]
    labels = np.arange(len(photos)) % 2
    for kind in [kind for kind in KINDS if kind not in ("combined", "precomputed")]:
        for size in (64, 64), (640, 480):
            images = [resize(photo, size) for photo in photos]
            feature = build("features", {"kind": kind}).fit(images, labels)
            (seconds,) = best_seconds({kind: partial(feature.transform, images)}, 2).values()
            print("{}, {}x{}: {:.2f} ms".format(kind, *size, 1e3 * seconds / len(images)))


def interfaces(data: Path) -> None:
    """From files to results, on two threads. The workflow also draws frames and its report."""
    set_threads(2)
    for name, source in ("1 photo", "tud-campus/img1/000001.jpg"), ("614", "inria/train/images"):
        paths = list_images(data / source) if (data / source).is_dir() else [data / source]
        detect = hoglab.load("pedestrian").detect
        study = {"task": "detect", "model": "pedestrian", "apply": [str(data / source)]}
        with tempfile.TemporaryDirectory() as folder:
            _print_seconds(
                f"detect, {name}",
                workflow=partial(_run_study, study, folder),
                command=partial(_run, "detect", "pedestrian", data / source),
                Python=partial(_detect_in_files, detect, paths),
            )
    for per_class in 10, 100:
        images = str(data / "scenes15/train")
        study = {"task": "classify", "train": {"images": images, "per_class": per_class}}
        classes = sorted((data / "scenes15/test").iterdir())
        new = [path for one in classes for path in list_images(one)[:per_class]]
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder) / "results/timed/model.npz"
            _print_seconds(
                f"classify, {len(new)} photos",
                workflow=partial(_run_study, study, folder),
                command=partial(_run, "classify", model, *new),
                Python=lambda model=model, new=new: hoglab.load(model).predict(new),
            )


def _detect_in_files(detect: Callable[[Array], Array], paths: list[Path]) -> None:
    list(ordered_map(lambda path: detect(read_image(path)), paths))


def _print_seconds(title: str, **ways: Callable[[], object]) -> None:
    parts = []
    for name, work in ways.items():
        started = time.perf_counter()
        work()
        parts.append(f"{name} {time.perf_counter() - started:.2f} s")
    print(f"{title}: {', '.join(parts)}", flush=True)


def _run_study(study: dict, folder: str) -> None:
    Path(folder, "study.yaml").write_text(yaml.safe_dump({"studies": [{"name": "timed"} | study]}))
    _run("run", "study.yaml", "--cores", "2", cwd=folder)


def _run(*arguments: str | Path, cwd: str = ".") -> None:
    subprocess.run([COMMAND, *arguments], cwd=cwd, check=True, capture_output=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (features, interfaces)}
    for name in sys.argv[2:] or parts:
        set_threads(1)
        parts[name](Path(sys.argv[1]).resolve())
