"""The front page: each study's result and a picture."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.reporting.pages import write_front_page

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
write_front_page(snakemake.output.page, job["headings"], snakemake.input.cards)
Path(snakemake.output.complete).touch()
