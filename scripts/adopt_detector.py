"""A finished detector as the study's model."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.model_file import load, save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
detector = load(snakemake.input.model)
detector.min_size = job["min_size"] or detector.min_size
save(detector, snakemake.output.model, compress=True)

(name,) = job["names"]
choice = {"best": name, "thresholds": {name: detector.threshold}}
choice |= {"metric": job["metric"], "false_alarms": None}
Path(snakemake.output.choice).write_text(json.dumps(choice))
