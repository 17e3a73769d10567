"""A study's page, from its sections."""

from typing import TYPE_CHECKING

from _job import start
from hoglab.reporting.pages import read_study, write_page

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
study = read_study(job["heading"], snakemake.input.sections)
write_page("study.html", snakemake.output.page, **study)
