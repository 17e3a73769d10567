"""The report's section that compares the detectors."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.evaluation.scans import Choice
from hoglab.reporting.detectors import Comparison
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
section = Section("Detectors", snakemake.output.figures)
choice = Choice.load(snakemake.input.choice)
Comparison(section, choice, job["iou"], job["varied"], snakemake.input).show()
section.save()
