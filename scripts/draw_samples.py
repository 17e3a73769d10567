"""The audit of a classify study's data."""

from typing import TYPE_CHECKING

import pandas as pd

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.audit import Audit
from hoglab.datasets.folds import Folds
from hoglab.datasets.samples import Samples
from hoglab.reporting.audit import show_checks
from hoglab.reporting.classify.samples import describe_samples, sample_columns
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output = snakemake.input, snakemake.output
folds, audit = Folds.load(*files.samples, files.test_samples), Audit.load(files.test_samples)
audit.notes += job["data_notes"]

parts = list(map(Samples.load, files.samples))
if folds.has_test:
    parts.append(Samples.load(files.test_samples))
table = pd.concat(pd.DataFrame(sample_columns(part)) for part in parts)
table["group"] = table["image"].map({item.source: item.group for item in audit.items})
write_table(table, output.table)

section = Section("Samples", output.figures)
describe_samples(section, parts[0], folds, output.table)
show_checks(section, audit, output.left_out)
section.save()
