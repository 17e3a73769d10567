"""Time and memory at one and at ten times the images, boxes and frames, on generated data.

python benchmarks/scaling.py
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir, closing
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from snakemake.benchmark import benchmarked

from hoglab.data.images import read_image, write_image
from hoglab.data.video import VideoWriter
from hoglab.datasets import demo

STUDIES = {
    "classify": {"dataset": "classes"},
    "detect": {
        "train": {"images": "train", "boxes": "train-with-dogs.csv"},
        "scorers": {"hog": {"cell": 6, "rounds": 2}},
        "apply": ["clip.mp4"],
    },
}
PYTHON = "import glob, hoglab; hoglab.load('results/{}/model.npz').{}(glob.glob('train/*'))"
CALLS = {
    "init --dataset": ["-m", "hoglab", "init", "new.yaml", "--dataset", "classes"],
    "hoglab classify": ["-m", "hoglab", "classify", "results/classify/model.npz", "train"],
    "hoglab detect, piped": ["-m", "hoglab", "detect", "results/detect/model.npz", "-"],
    "predict_proba": ["-c", PYTHON.format("classify", "predict_proba")],
    "detector.predict": ["-c", PYTHON.format("detect", "predict")],
}
"""Python's arguments. Each call has the video on its standard input."""

Row = tuple[str, float, float]
"""What ran, its seconds and its peak megabytes."""


def write_data(times: int) -> None:
    """`times` over: 100 frames, 100 images in 4 classes, 100 photos with 300 boxes in 2."""
    demo.write_walkers(Path(), "train", 100 * times, np.random.default_rng(0))
    with closing(VideoWriter(Path("clip.mp4"))) as video:
        for index in range(100 * times):
            photo = read_image(f"train/{index}.jpg")
            video.write(photo, index / 25)
            path = Path(f"classes/{index % 5 % 4}/{index}.jpg")
            path.parent.mkdir(parents=True, exist_ok=True)
            write_image(path, photo)


def measure(*arguments: str) -> tuple[float, float]:
    command = [sys.executable, *arguments]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
    with subprocess.Popen(command, **streams) as process, benchmarked(process.pid) as record:
        _, errors = process.communicate(Path("clip.mp4").read_bytes())
    if process.returncode:
        sys.exit(errors.decode()[-4000:])
    return record.running_time, record.max_rss


def study_rows(task: str) -> Iterator[Row]:
    """Snakemake's measurements: all jobs together, and then each."""
    study = {"name": task, "task": task, **STUDIES[task]}
    Path("config.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    measure("-m", "hoglab", "run", "config.yaml", "--cores", "2", "--verbose")
    folder = Path("results", task, "benchmarks")
    jobs = {file: pd.read_table(file).iloc[0] for file in sorted(folder.rglob("*.tsv"))}
    yield task, sum(job.s for job in jobs.values()), max(job.max_rss for job in jobs.values())
    for file, job in jobs.items():
        yield f"  {task}: {file.relative_to(folder).with_suffix('')}", job.s, job.max_rss


def measure_all(times: int) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_data(times)
        rows = [row for task in STUDIES for row in study_rows(task)]
        rows += [(name, *measure(*arguments)) for name, arguments in CALLS.items()]
    return pd.DataFrame(rows, columns=["", "s", "MB"]).set_index("")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # It would time Python's compiler.
    table = pd.concat({f"x{times}": measure_all(times) for times in (1, 10)}, axis=1)
    is_short_job = table.index.str.startswith(" ") & (table["x10", "s"] < 1)
    print(table[~is_short_job].round(1).to_string())
