"""Check every test image of a detect study, and leave out the copies of training images."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.pixel_range import as_range
from hoglab.datasets.audit import Audit
from hoglab.datasets.photo_sets import load_test_photos, pixel_digest
from hoglab.datasets.stored_photos import SET_ASIDE, load_sets, load_training, paths_of, save_sets

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, audit = snakemake.input, Audit.load(snakemake.input.audit)
if not job["test"]:
    tests = load_sets(Path(files.audit) / SET_ASIDE)
elif model := job["given"]:
    audit.pixel_range = as_range(model["pixel_range"])
    tests = load_test_photos(job["test"].values(), model["classes"], audit, any_name=True)
else:
    tests = load_test_photos(job["test"].values(), load_training(files.train).classes, audit)
save_sets(snakemake.output.test, tests, pixel_digest(paths_of(tests), audit))
audit.save(Path(snakemake.output.audit), with_signatures=False)
