"""Every feature and every way of calling hoglab, on a small and a large input.

python benchmarks/interfaces.py DATA_DIR [features|datasets|detect|video|classify|pretrained ...]

Features run on one thread. The rest go from files to results on two, and give the seconds that
passed and, in brackets, CPU seconds. It needs the extra `deep`.
"""

from timing import best_seconds  # isort: skip

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, closing
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime
import yaml

import hoglab
from hoglab.component import build
from hoglab.data.files import list_images
from hoglab.data.images import read_image, resize, to_rgb
from hoglab.data.video import VideoWriter
from hoglab.features import KINDS
from hoglab.parallel import set_threads

COMMAND = Path(sys.executable).with_name("hoglab")
MODEL = "results/timed/model.npz"


def features(data: Path) -> None:
    """At their defaults. Those of the pixel grid shrink an image to 96 px."""
    set_threads(1)
    photos = [read_image(path) for path in list_images(data / "inria/test/images")[::12]]
    for kind in [kind for kind in KINDS if kind not in ("combined", "precomputed", "pretrained")]:
        for size in (64, 64), (640, 480):
            images = [resize(photo, size) for photo in photos]
            feature = build("features", {"kind": kind}).fit(images, np.arange(len(photos)) % 2)
            (seconds,) = best_seconds({kind: partial(feature.transform, images)}, 1).values()
            print("{}, {}x{}: {:.2f} ms".format(kind, *size, 1e3 * seconds / len(images)))


def datasets(data: Path) -> None:
    """The audit reads every photo, and looks for copies."""
    for name, holds in ("bccd", "364 photos, VOC"), ("aquarium", "638 photos, YOLO"):
        _print_seconds(
            f"{name}, {holds}",
            init=partial(_run, "init", f"{name}.yaml", "--dataset", data / name),
            audit=partial(_run, "run", f"{name}.yaml", "data", "--cores", "2"),
        )


def detect(data: Path) -> None:
    """The workflow also draws frames and its report."""
    _run("detect", "pedestrian", data / "tud-campus/img1/000001.jpg")  # Compiles any kernels.
    _print_seconds("detect", export=partial(_run, "export", "pedestrian", "model.onnx"))
    for source in data / "tud-campus/img1/000001.jpg", data / "inria/test/images":
        paths = list_images(source) if source.is_dir() else [source]
        study = {"task": "detect", "model": "pedestrian", "apply": [str(source)]}
        _print_seconds(
            f"detect in {len(paths)}",
            workflow=partial(_run_study, study),
            command=partial(_run, "detect", "pedestrian", source, "--threads", "2"),
            Python=lambda paths=paths: hoglab.load("pedestrian").predict(paths),
            exported=partial(_run_exported, paths),
        )


def video(data: Path) -> None:
    frames = list_images(data / "tud-campus/img1") * 2
    with closing(VideoWriter(Path("clip.mp4"))) as clip:
        for index, path in enumerate(frames):
            clip.write(read_image(path), index / 25)
    command = partial(_run, "detect", "pedestrian", "--threads", "2")
    _print_seconds(
        f"detect in {len(frames)} frames",
        file=partial(command, "clip.mp4"),
        piped=partial(command, "-", "--no-live", piped=Path("clip.mp4").read_bytes()),
        annotated=partial(command, "clip.mp4", "--confirm", "3", "--out", "annotated"),
    )


def classify(data: Path) -> None:
    """The workflow trains, validates and reports. The others label as many new photos."""
    for per_class in 8, 80:
        _time_classifier(data, per_class)


def pretrained(data: Path) -> None:
    """The workflow also fetches the network, and converts it."""
    new = _time_classifier(data, 8, features=["pretrained"])
    _print_seconds(
        f"classify {len(new)} by pretrained",
        export=partial(_run, "export", MODEL, "model.onnx"),
        exported=partial(_run_exported, new),
    )


def _time_classifier(data: Path, per_class: int, **keys: list[str]) -> list[Path]:
    train = {"images": str(data / "flowers/train"), "per_class": per_class}
    classes = sorted((data / "flowers/test").iterdir())
    new = [path for one in classes for path in list_images(one)[:per_class]]
    _print_seconds(
        f"classify {len(new)} by {keys.get('features', ['default'])[0]}",
        workflow=partial(_run_study, {"task": "classify", "train": train} | keys),
        command=partial(_run, "classify", MODEL, *new, "--threads", "2"),
        predict=lambda: hoglab.load(MODEL).predict(new),
        predict_proba=lambda: hoglab.load(MODEL).predict_proba(new),
    )
    return new


def _print_seconds(title: str, **ways: Callable[[], object]) -> None:
    parts = []
    for name, work in ways.items():
        before = os.times()
        work()
        *cpu, elapsed = np.subtract(os.times(), before)
        parts.append(f"{name} {elapsed:.1f} s ({sum(cpu):.1f})")
    print(f"{title}: {', '.join(parts)}", flush=True)


def _run_exported(paths: list[Path]) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession("model.onnx", options)
    for path in paths:
        session.run(None, {"image": to_rgb(read_image(path))})


def _run_study(study: dict) -> None:
    shutil.rmtree("results", ignore_errors=True)
    Path("study.yaml").write_text(yaml.safe_dump({"studies": [{"name": "timed"} | study]}))
    _run("run", "study.yaml", "--cores", "2")


def _run(*arguments: str | Path, piped: bytes = b"") -> None:
    done = subprocess.run([COMMAND, *arguments], input=piped, capture_output=True)
    if done.returncode:
        sys.exit((done.stdout + done.stderr).decode()[-4000:])


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # It would time Python's compiler.
    data_dir = Path(sys.argv[1]).resolve()
    parts = {one.__name__: one for one in (features, datasets, detect, video, classify, pretrained)}
    for name in sys.argv[2:] or parts:
        set_threads(2)
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            parts[name](data_dir)
