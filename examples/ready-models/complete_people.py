"""Model-labelled boxes for the people whom INRIA's makers left out."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hoglab.data.annotations import read_labelled_photos
from hoglab.data.boxes import overlaps, with_aspect

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake

ASPECT = 0.41
SAME_PERSON = 0.5
"""The IoU from which a box of DETR's is taken for one that has a label already."""
POSSIBLE, CERTAIN = 0.4, 0.95
MIN_HEIGHT, ASPECTS = 70, (0.25, 0.5)
"""Smaller people are ignored. So are slivers, and wide ones, who sit or show only their top."""

people = pd.read_csv(snakemake.input.people).query("probability >= @POSSIBLE")
is_new = pd.Series(True, people.index)
for photo in read_labelled_photos(snakemake.input.images, snakemake.input.boxes).photos:
    own = people[people.file == photo.path.name]
    found = own[["x", "y", "width", "height"]].to_numpy()
    ious = overlaps(with_aspect(found, ASPECT), with_aspect(photo.boxes, ASPECT))
    is_new[own.index] = np.all(ious < SAME_PERSON, axis=1)

new = people[is_new]
is_upright = (new.height >= MIN_HEIGHT) & (new.width / new.height).between(*ASPECTS)
is_clear = is_upright & (new.probability >= CERTAIN)
# A detection is reshaped to ASPECT, and an ignored box must be wide enough to hold it.
widths = new.width.clip(lower=ASPECT * new.height)
table = new.assign(x=new.x - (widths - new.width) / 2, width=widths, ignore=(~is_clear).astype(int))
table.drop(columns="probability").round(1).to_csv(snakemake.output.boxes, index=False)
