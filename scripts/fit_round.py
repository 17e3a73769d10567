"""Fit one round of a scorer, on its first windows and all the false alarms mined so far."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.component import build
from hoglab.datasets.stored_photos import load_training
from hoglab.detection.detector import Detector
from hoglab.detection.window import Windows
from hoglab.detection.window_files import load_mined, load_windows
from hoglab.model_file import save
from hoglab.parallel import shard_of

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, rounds_before = snakemake.input, int(snakemake.wildcards.round_index)
if files.tuning:
    job["scorer"]["classifier"] = json.loads(Path(files.tuning[0]).read_text())["classifier"]
training = load_training(files.train)
bank = build("detection", job["scorer"]).bank(training.shapes)


def windows_of(member: int) -> Windows:
    windows = load_windows(files.windows, member)
    for earlier in range(rounds_before):
        shards = shard_of(files.mined, earlier, rounds_before)
        windows.negatives.append(load_mined(shards, member, bank.members[member].mined))
    return windows


bank.fit(map(windows_of, range(len(bank.members))))
save(Detector(scorer=bank, classes=training.classes), snakemake.output.detector)
