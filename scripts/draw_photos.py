"""The report's section on a detect study's data."""

from typing import TYPE_CHECKING

from pandas import DataFrame

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.audit import Audit
from hoglab.datasets.stored_photos import load_sets, load_training
from hoglab.reporting.audit import show_checks
from hoglab.reporting.detect.photos import show_photos
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output = snakemake.input, snakemake.output
audit = Audit.load(files.audit)
audit.notes += job["data_notes"]
rows = [(item.source, item.split, item.group) for item in audit.items]
write_table(DataFrame(rows, columns=["image", "split", "group"]), output.table)

section = Section("Photos", output.figures)
training = {job["train_name"]: load_training(files.train)} if job["train_name"] else {}
sets = load_sets(files.validation, files.test)
show_photos(section, training, sets, output.table, job["has_windows"])
show_checks(section, audit, output.left_out)
section.save()
