"""The audit of a classify study's data."""

from typing import TYPE_CHECKING

from pandas import DataFrame

from _job import start
from hoglab.data.tables import write_table
from hoglab.datasets.samples import Samples
from hoglab.reporting.samples import describe_samples, sample_columns
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
samples = Samples.load(snakemake.input.samples)
output = snakemake.output
write_table(DataFrame(sample_columns(samples)), output.table)
write_table(DataFrame(samples.audit["left_out"], columns=["file", "reason"]), output.left_out)

section = Section("Samples", output.figures)
describe_samples(section, samples, output.table, output.left_out)
section.save()
