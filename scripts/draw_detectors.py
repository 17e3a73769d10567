"""The report's section that compares the detectors."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.reporting.detectors import Comparison
from hoglab.reporting.section import Section

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
section = Section("Detectors", snakemake.output.figures)
choice = json.loads(Path(snakemake.input.choice).read_text())
Comparison(section, choice, job["validation"], job["iou"], job["varied"], snakemake.input).show()
section.save()
