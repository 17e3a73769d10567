"""Time and memory at one and at ten times the images, boxes and frames, on generated data.

python benchmarks/scaling.py
"""

import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from hoglab.data.images import read_image, write_image
from hoglab.data.video import VideoWriter
from hoglab.datasets import demo

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"
STUDIES = {
    "classify": {"train": {"images": "classes"}},
    "detect": {
        "train": {"images": "train", "boxes": "train.csv"},
        "scorers": {"hog": {"cell": 6, "rounds": 2}},
        "apply": ["clip.mp4"],
    },
}


def write_data(folder: Path, times: int) -> None:
    """200 labelled photos, 400 boxes, 200 frames and 200 images in 4 classes, `times` over."""
    rng = np.random.default_rng(0)
    demo.write_walkers(folder, "train", 200 * times, rng)
    with closing(VideoWriter(folder / "clip.mp4")) as video:
        for index in range(200 * times):
            photo = read_image(folder / "train" / f"{index}.jpg")
            video.write(photo, index / 25)
            path = folder / "classes" / str(index % 5 % 4) / f"{index}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_image(path, photo)


def run(folder: Path, task: str) -> pd.DataFrame:
    """Snakemake's measurements, a row for each job."""
    study = {"name": task, "task": task, **STUDIES[task]}
    (folder / "config.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE), "--cores", "2"]
    subprocess.run(
        [*command, "--configfile", "config.yaml"], cwd=folder, check=True, capture_output=True
    )
    measured = folder / "results" / task / "benchmarks"
    files = measured.rglob("*.tsv")
    return pd.concat({str(file.relative_to(measured)): pd.read_table(file) for file in files})


def main() -> None:
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            write_data(Path(name), times)
            for task in STUDIES:
                jobs = run(Path(name), task)
                print(
                    f"{task} x{times}: {jobs.s.sum():.0f} s in all jobs; at most "
                    f"{jobs.max_rss.max():.0f} MB, in {jobs.max_rss.idxmax()[0]}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
