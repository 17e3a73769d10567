"""Fit one round of a scorer, on its first windows and all the false alarms mined so far."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.detector import Detector
from hoglab.detection.photo_files import load_mined, load_windows, shard_of
from hoglab.model_file import save

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, round_index = snakemake.input, int(snakemake.wildcards.round_index)
if files.tuning:
    job["scorer"]["classifier"] = json.loads(Path(files.tuning[0]).read_text())["classifier"]
shape = load_training(files.train).shape
scorer = build("detection", job["scorer"]).prepare(shape)

windows = load_windows(files.windows)
for earlier in range(round_index):
    windows.negatives.append(load_mined(shard_of(files.mined, earlier, round_index), scorer.mined))
scorer.fit(windows)
save(Detector(scorer=scorer, min_size=shape.min_size), snakemake.output.detector)
