"""Check every image of a detect study, and split the data."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.photo_sets import Audit
from hoglab.datasets.stored_photos import save_sets, save_training

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
output = snakemake.output
Path(output.scenes).mkdir(parents=True, exist_ok=True)
audit = Audit(**{key.name: job[key.name] for key in fields(Audit)}).run(Path(output.scenes))

if training := audit.training:
    paths = [photo.path for photo in training.photos] + training.crops
    save_training(output.train, training, audit.digest(paths))
else:
    Path(output.train).touch()
for path, sets in ((output.validation, audit.validation), (output.test, audit.tests)):
    save_sets(path, sets, audit.digest(photo.path for one in sets.values() for photo in one.photos))
write_table(pd.DataFrame(audit.left_out, columns=["file", "reason"]), output.left_out)
