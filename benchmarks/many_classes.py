"""A default classify study of 200 classes and 20,000 generated images of 32 px, on 2 cores.

python benchmarks/many_classes.py FOLDER [CORES]

A class is a pattern of coloured waves, laid faintly and at a random place over a patch of one of
scikit-image's photographs. The classes overlap, as real ones do, which makes the solver work.
"""

import resource
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import yaml
from skimage import data

from hoglab.data.images import resize, write_image

CLASSES, PER_CLASS, SIDE = 200, 100, 32
WAVES = 2
COMMAND = Path(sys.executable).with_name("hoglab")


def write_classes(folder: Path) -> None:
    random = np.random.default_rng(0)
    photos = [data.astronaut(), data.coffee(), data.chelsea(), data.rocket()]
    places = np.stack(np.mgrid[:SIDE, :SIDE], axis=-1)
    for label in range(CLASSES):
        frequencies, colours = random.normal(0, 0.6, (2, WAVES)), random.normal(0, 12, (WAVES, 3))
        (folder / str(label)).mkdir(parents=True)
        for index in range(PER_CLASS):
            photo, side = photos[random.integers(len(photos))], random.integers(SIDE, 200)
            top, left = random.integers(np.array(photo.shape[:2]) - side)
            image = resize(photo[top : top + side, left : left + side], (SIDE, SIDE))
            phases = places @ random.normal(frequencies, 0.12) + random.uniform(0, 7, WAVES)
            noisy = (
                image
                + np.sin(phases) @ random.normal(colours, 5)
                + random.normal(0, 10, image.shape)
            )
            write_image(
                folder / f"{label}/{label}-{index}.png", noisy.clip(0, 255).astype(np.uint8)
            )


def peak_memory(process: psutil.Popen) -> int:
    """Of all its processes together, in bytes, until it ends."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(each.memory_info().rss for each in family))
        time.sleep(0.2)
    return peak


if __name__ == "__main__":
    folder, cores = Path(sys.argv[1]), (sys.argv[2:] or ["2"])[0]
    if not (folder / "classes").exists():
        write_classes(folder / "classes")
    study = {"name": "many", "task": "classify", "train": {"images": "classes"}}
    (folder / "many.yaml").write_text(yaml.safe_dump({"studies": [study]}))
    results = folder / "results/many"
    shutil.rmtree(results, ignore_errors=True)

    started = time.perf_counter()
    run = psutil.Popen([COMMAND, "run", "many.yaml", "--cores", cores], cwd=folder)
    peak = peak_memory(run)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, run.args)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{time.perf_counter() - started:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU s")
    print(f"{peak / 1e9:.2f} GB for all processes together")
    jobs = {
        str(file.relative_to(results / "benchmarks")): pd.read_csv(file, sep="\t").iloc[0]
        for file in results.glob("benchmarks/**/*.tsv")
    }
    print(pd.DataFrame(jobs).T[["s", "cpu_time", "max_rss"]].sort_values("s").tail(20))
