"""The report's section on the scorers."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.model_file import load
from hoglab.reporting.scorers import show_scorers, show_tuning
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
files, output = snakemake.input, snakemake.output
section = Section("Scorers", output.figures)
show_scorers(section, dict(zip(job["names"], map(load, files.detectors), strict=True)))
tunings = {Path(path).parent.name: json.loads(Path(path).read_text()) for path in files.tunings}
show_tuning(section, tunings, output.sweeps, output.roc)
section.save()
