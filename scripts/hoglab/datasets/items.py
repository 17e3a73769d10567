"""The unit that both kinds of study check, group and split."""

from dataclasses import dataclass, field
from pathlib import Path

from hoglab.arrays import Array


@dataclass(eq=False)
class Item:
    """An image file, with all its boxes or crops; or one row of precomputed vectors."""

    source: str
    """The file or the row, as the user would look it up."""
    name: str
    """What decides its side of a split. Moving the data, or relabelling it, keeps the name."""
    digest: str
    """Of its content."""
    classes: list[str] = field(default_factory=list)
    """Its label, or the classes of its boxes."""
    has_boxes: bool = False
    """Whether its classes come from boxes, and so may differ between the frames of a clip."""
    clip: str | None = None
    """The clip that it is a frame of, where the annotations say so."""
    given_group: str | None = None
    """The group that the user put it in."""
    size: tuple[int, int] = (0, 0)
    colour: bool = False
    thumbnail: Array | None = None

    split: str = ""
    """The name of the set that it ends up in."""
    group: str = ""
    """Shared by all that must stay together: copies, frames of a clip, and a given group."""


def name_below(path: Path, folder: str | Path) -> str:
    return path.relative_to(folder).with_suffix("").as_posix()
