"""Model-labelled faces in INRIA's photos, where they have their real surroundings.

A face needs two votes: that of a face detector, and a person of DETR's whose head is there.
Every other head is ignored, since it may show a face that the detector missed.
"""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

import hoglab
from hoglab.arrays import Boxes
from hoglab.data.boxes import overlaps
from hoglab.data.files import list_images
from hoglab.parallel import ordered_map, progress, set_threads

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

BOX = ["x", "y", "width", "height"]
MIN_SCORE = 0.0
"""Far under the detector's own threshold, which the second vote makes safe."""
MIN_SIZE, MIN_SHARE_OF_HEAD = 27, 0.3
"""Smaller detections are often wrong."""
MIN_PROBABILITY = 0.4

set_threads(snakemake.threads)
detector = hoglab.load(snakemake.input.detector)
people = pd.read_csv(snakemake.input.people).query("probability >= @MIN_PROBABILITY")


def heads_of(bodies: Boxes) -> Boxes:
    """The top of each box: a fifth of a standing person, and more of a portrait."""
    x, y, width, height = bodies.T
    return np.column_stack([x, y, width, np.clip(1.2 * width**2 / height, height / 5, height)])


def rows_of(path: Path) -> list[tuple[object, ...]]:
    heads = heads_of(people.loc[people.file == path.name, BOX].to_numpy())
    found = detector.detect(path, MIN_SCORE, MIN_SIZE)
    is_on_head = overlaps(found, heads, "first") > 0.6
    is_on_head &= found[:, 3:4] >= MIN_SHARE_OF_HEAD * heads[:, 3]
    # Detections come best first, and a head has one face.
    chosen = sorted({column.argmax() for column in is_on_head.T if column.any()})
    faces, bare_heads = found[chosen, :4], heads[~is_on_head.any(axis=0)]
    rows = [(*box, 0) for box in faces] + [(*box, 1) for box in bare_heads]
    return [(path.name, *row) for row in rows]


paths = progress(list_images(Path(snakemake.input.images)), "photo")
rows = [row for own in ordered_map(rows_of, paths) for row in own]
table = pd.DataFrame(rows, columns=["file", *BOX, "ignore"])
table.round(1).to_csv(snakemake.output.boxes, index=False)
