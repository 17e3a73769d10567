"""The front page: each study's headlines."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.reporting.pages import read_study, write_page

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
by_study = groupby(snakemake.input.sections, lambda folder: Path(folder).parents[1])
studies = [
    read_study(heading, sections)
    for heading, (_, sections) in zip(job["headings"], by_study, strict=True)
]
write_page("front.html", snakemake.output.page, studies=studies)
