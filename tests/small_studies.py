"""Tiny generated data sets for the tests that run the workflow."""

import re
from collections import Counter

import numpy as np

from hoglab.data.images import write_image


def write_stripes(folder, names=("across", "down"), count=24, side=24, seed=0):
    """Noisy stripes, at another angle for each class."""
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[:side, :side]
    for number, name in enumerate(names):
        angle = np.pi * number / len(names)
        (folder / name / "deeper").mkdir(parents=True)
        for index in range(count):
            wave = np.sin(x * np.cos(angle) + y * np.sin(angle) + rng.uniform(0, 7))
            image = (128 + 30 * wave + rng.normal(0, 30, x.shape)).clip(0, 255).astype(np.uint8)
            write_image(folder / name / ("deeper" if index % 2 else "") / f"{index}.png", image)


def planned_jobs(output):
    """From Snakemake's output: how many jobs have each log, as `study/rule/wildcards`."""
    logs = re.findall(r"log: results/(\S+)/logs/(\S+)\.log", output)
    return Counter(f"{study}/{job}" for study, job in logs)
