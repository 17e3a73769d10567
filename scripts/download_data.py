"""Fetch a public data set into data_dir."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.downloads import download_set
from hoglab.data.fingerprints import fingerprint
from hoglab.data.public_sets import PUBLIC_SETS

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

start(snakemake, speaks=True)  # Users are shown the set's makers and terms.
stamp = Path(snakemake.output.stamp)
if not any(stamp.parent.glob("*")):  # A forced run finds the set still in place.
    download_set(PUBLIC_SETS[snakemake.wildcards.data_set], stamp.parent)
stamp.write_text(fingerprint(str(stamp.parent.resolve())), "utf-8")
