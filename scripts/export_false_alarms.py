"""The best detector's worst false alarms on validation photos, as crops and boxes to feed back."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.images import write_image
from hoglab.data.tables import write_table
from hoglab.datasets.feedback import derived_name
from hoglab.datasets.stored_photos import load_sets
from hoglab.detection.photo_files import load_scans
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.mistakes import cut_out, worst_false_alarms

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
COUNT, LONGEST_SIDE = 100, 256

files, folder = snakemake.input, Path(snakemake.output.folder)
sets = load_sets(files.validation)
(split,) = sets
photos, best = sets[split].photos, json.loads(Path(files.choice).read_text())["best"]
found = load_scans(files.scans, job["names"], sets)[split][best]
mistakes = worst_false_alarms(found, photos, Protocol(job["iou"], job["aspect"]), COUNT)

(folder / "crops").mkdir(parents=True, exist_ok=True)
rows = []
for number, crop in enumerate(cut_out(mistakes, 1, LONGEST_SIDE)):
    photo, box, score = mistakes[number]
    name = derived_name(number, photo.path)
    write_image(folder / "crops" / name, crop)
    rows.append([str(photo.path), *box.round(1), round(score, 4), name])
columns = ["image", "x", "y", "width", "height", "score", "crop"]
write_table(pd.DataFrame(rows, columns=columns), folder / "boxes.csv")
