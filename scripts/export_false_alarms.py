"""The best detector's worst false alarms on validation photos, as crops and boxes to feed back."""

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.images import write_image
from hoglab.data.tables import write_table
from hoglab.datasets.feedback import derived_name
from hoglab.datasets.stored_photos import load_sets
from hoglab.evaluation.matching import Protocol
from hoglab.evaluation.mistakes import cut_out, without_wrong_labels, worst_false_alarms
from hoglab.evaluation.scans import Choice

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
COUNT, LONGEST_SIDE = 100, 256

files, folder = snakemake.input, Path(snakemake.output.folder)
choice, protocol = Choice.load(files.choice), Protocol(job["iou"], job["aspect"])
sets = load_sets(files.validation)
((split, validation),) = sets.items()
scanned = zip(
    choice.load_detections(files.scans, sets)[split][choice.best], validation.photos, strict=True
)
found = [without_wrong_labels(boxes, photo, protocol) for boxes, photo in scanned]
mistakes = worst_false_alarms(found, validation.photos, protocol, COUNT)

(folder / "crops").mkdir(parents=True, exist_ok=True)
rows = []
for number, crop in enumerate(cut_out(mistakes, LONGEST_SIDE)):
    photo, box, score, label = mistakes[number]
    name = derived_name(number, photo.path)
    write_image(folder / "crops" / name, crop)
    rows.append([str(photo.path), *box.round(1), round(score, 4), name, choice.classes[label]])
columns = ["image", "x", "y", "width", "height", "score", "crop", "label"]
write_table(pd.DataFrame(rows, columns=columns), folder / "boxes.csv")
