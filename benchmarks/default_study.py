"""Accuracy, calibration, time and disk of a classify study with a minimal config.

python benchmarks/default_study.py DATA/flowers FOLDER [CORES]

The data set has the folders `train` and `test`. The results go in FOLDER, which must be new.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd

if __name__ == "__main__":
    data, folder, cores = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), (sys.argv[3:] or ["2"])[0]
    folder.mkdir(parents=True)
    study = {"name": "study", "task": "classify", "train": f"{data}/train", "test": f"{data}/test"}
    (folder / "study.json").write_text(json.dumps({"studies": [study]}))
    start = time.perf_counter()
    command = [sys.executable, "-m", "hoglab", "run", "study.json", "--cores", cores]
    subprocess.run(command, cwd=folder, check=True)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)

    results = folder / "results/study"
    metrics = pd.read_csv(results / "tables/metrics.csv")
    table = metrics.pivot_table("value", "model", ["metric", "split"])
    print(table[["mean_class_accuracy", "ece"]].drop(columns="train", level="split").round(3))
    megabytes = sum(file.stat().st_size for file in results.rglob("*") if file.is_file()) / 1e6
    print(f"{seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} CPU s, {megabytes:.0f} MB")
