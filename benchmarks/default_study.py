"""Accuracy, calibration, time and disk of a classify study with a minimal config.

python benchmarks/default_study.py DATA/flowers [FEATURE...]

The data set has the folders `train` and `test`. Without a FEATURE, the study has the default ones.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd


def measure(data: Path, folder: Path, features: list[str]) -> None:
    study = {"name": "study", "task": "classify", "train": f"{data}/train", "test": f"{data}/test"}
    config = {"studies": [study | {"features": features} if features else study]}
    (folder / "study.json").write_text(json.dumps(config))
    start = time.perf_counter()
    command = [sys.executable, "-m", "hoglab", "run", "study.json", "--cores", "2"]
    subprocess.run(command, cwd=folder, check=True)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)

    results = folder / "results/study"
    metrics = pd.read_csv(results / "tables/metrics.csv")
    table = metrics.pivot_table("value", "model", ["metric", "split"])
    print(table[["mean_class_accuracy", "ece"]].drop(columns="train", level="split").round(3))
    megabytes = sum(file.stat().st_size for file in results.rglob("*") if file.is_file()) / 1e6
    print(f"{seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU s, {megabytes:.0f} MB")


if __name__ == "__main__":
    with TemporaryDirectory() as work:
        measure(Path(sys.argv[1]).resolve(), Path(work), sys.argv[2:])
