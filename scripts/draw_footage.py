"""The report's section on unlabelled inputs."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.reporting.footage import show_footage
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
section = Section("Unlabelled inputs", snakemake.output.figures)
for name, summary in zip(job["names"], snakemake.input, strict=True):
    show_footage(section, name, json.loads(Path(summary).read_text()))
section.save()
