"""Detect among precomputed region proposals: a table, annotated frames, video and a section."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from _job import start
from hoglab.data.clips import Clip
from hoglab.data.proposals import find_images, read_proposals
from hoglab.inference.footage import annotate_footage
from hoglab.inference.proposals import detect_among, vector_width
from hoglab.model_file import load
from hoglab.reporting.section import Section
from hoglab.reporting.unlabelled import show_footage

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

proposals = start(snakemake)["proposals"]
model = load(snakemake.input.model)
frames = read_proposals(Path(proposals["file"]), proposals["variable"], vector_width(model))
folder, threshold = Path(proposals["images"]), proposals["threshold"] or 0.0
annotate_footage(
    folder,
    [Clip(find_images(frames, folder), proposals["fps"])],
    lambda image, frame: detect_among(frames[frame.index], model, threshold, proposals["overlap"]),
    proposals,
    snakemake.output,
)

section = Section("Region proposals", snakemake.output.figures)
section.text(
    f"The study's best model scored {sum(len(frame.boxes) for frame in frames):,} proposals. "
    f"Those with a decision value of at least {threshold:g} were kept, and overlaps suppressed."
)
show_footage(section, "proposals", json.loads(Path(snakemake.output.summary).read_text()))
section.save()
