"""The unit that both kinds of study check, group and split."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hoglab.arrays import Boxes, Image
from hoglab.data.pixel_range import PixelRange
from hoglab.datasets.duplicates import Signature
from hoglab.datasets.duplicates.names import is_generic, original_name
from hoglab.datasets.duplicates.signature import MIN_SIDE


@dataclass(eq=False)
class Item:
    """An image file, with all its boxes or crops; or one row of precomputed vectors."""

    source: str
    """The file or the row, as the user would look it up."""
    name: str
    """What decides its side of a split. Moving the data, or relabelling it, keeps the name."""
    digest: str
    """Of its content."""
    size: tuple[int, int] = (0, 0)
    colour: bool = False
    thumbnail: Image | None = None
    """16x16 and grey."""
    signature: Signature | None = None
    extent: PixelRange | None = None
    """Of its values, if it is deeper than 8 bits."""
    boxes: Boxes = field(default_factory=lambda: np.empty((0, 4)))
    """Where crops are likely to have been cut from it."""

    classes: list[str] = field(default_factory=list)
    """Its label, or the classes of its boxes."""
    has_boxes: bool = False
    """Whether its classes come from boxes, and so may differ between the frames of a clip."""
    is_crop: bool = False
    """Whether it may have been cut from one of the study's photos."""
    clip: str | None = None
    """The clip that it is a frame of, where the annotations say so."""
    given_group: str | None = None
    """The group that the user put it in."""

    group: str = ""
    """Shared by all that must stay together: copies, frames of a clip, and a given group."""
    split: str = ""
    """The name of the set that it ends up in."""

    @property
    def area(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def is_patch(self) -> bool:
        """Whether it is too small for its turned or cropped copies to be recognised."""
        return self.area < MIN_SIDE**2


def name_below(path: Path, folder: str | Path) -> str:
    """Without the extension, or the random part that an exporter adds to a name."""
    original = original_name(path)
    stem = original if original and not is_generic(original) else path.stem
    return (path.parent.relative_to(folder) / stem).as_posix()
