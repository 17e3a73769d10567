"""Label the images of an unlabelled input."""

from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.clips import find_files
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.inference.classifying import classify_files, write_predictions
from hoglab.model_file import load

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

paths = find_files(start(snakemake)["paths"], IMAGE_SUFFIXES, "images")
with Path(snakemake.output.table).open("w", encoding="utf-8", errors="surrogateescape") as table:
    write_predictions(classify_files(load(snakemake.input.model), paths), table)
