"""Copy a backbone from the hub or from the user's folder, with its revision and licence."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.deep.backbones import Backbone

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

job = start(snakemake)
Backbone.find(job["source"]).save(Path(snakemake.output.backbone))
