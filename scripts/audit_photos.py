"""Check every training image of a detect study, and split the data."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.datasets.audit import Audit
from hoglab.datasets.photo_sets import load_training_photos, pixel_digest
from hoglab.datasets.stored_photos import SET_ASIDE, paths_of, save_sets, save_training

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
output, folder = snakemake.output, Path(snakemake.output.audit)
Path(output.scenes).mkdir(parents=True, exist_ok=True)

if job["train"]:
    data = load_training_photos(job, Path(output.scenes))
    data.audit.save(folder)
    paths = [photo.path for photo in data.training.photos] + data.training.crops
    save_training(output.train, data.training, pixel_digest(paths, data.audit))
    for file, sets in (output.validation, data.validation), (folder / SET_ASIDE, data.set_aside):
        save_sets(file, sets, pixel_digest(paths_of(sets), data.audit))
else:
    Audit.without_training(job["near_duplicates"]).save(folder)
    Path(output.train).write_text("{}", "utf-8")
    save_sets(output.validation, {}, "")
