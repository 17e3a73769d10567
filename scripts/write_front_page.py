"""The front page: each study's headlines."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.reporting.pages import read_study, write_page

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
studies = [read_study(study["heading"], study["sections"]) for study in job["studies"]]
write_page("front.html", snakemake.output.page, studies=studies)
