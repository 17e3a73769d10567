"""Check that every file of an unlabelled input can be read."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.clips import find_clips
from hoglab.inference.footage import check_clips

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
check_clips(find_clips(job["paths"]))
Path(snakemake.output.checked).touch()
