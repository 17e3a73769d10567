"""The page of a study's mistakes: each photo whole and large, with its boxes and its file name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hoglab.arrays import Array, Image
from hoglab.data.images import write_image
from hoglab.data.samples import limit_size
from hoglab.reporting.pages import write_page

PAGE = "index.html"
MAX_PHOTOS = 300
"""Of one set. Its CSV file has every mistake."""
LONGEST_SIDE = 1280


class Mark(NamedTuple):
    """A box that the browser draws, so that its words are sharp at any size and in any script."""

    kind: str
    """`hit`, `false-alarm`, `miss`, `ignored` or `crop`."""
    box: Array
    words: str = ""


class Viewer:
    """`folder` lies beside the study's page."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.photos: list[dict[str, Any]] = []

    def add(
        self,
        file: str | Path,
        words: str,
        image: Image,
        marks: Sequence[Mark] = (),
        crop: Image | None = None,
    ) -> str:
        """Gives the photo's address from the study's page. With `-3` added, it is mark 3's."""
        anchor, size = f"photo{len(self.photos) + 1}", image.shape[1::-1]
        write_image(self.folder / f"{anchor}.jpg", limit_size(image, LONGEST_SIDE))
        if crop is not None:
            write_image(self.folder / f"{anchor}.png", crop)
        self.photos.append(
            {
                "anchor": anchor,
                "file": str(file),
                "words": words,
                "size": size,
                "marks": [mark._replace(box=_in_percent(mark.box, size)) for mark in marks],
                "has_crop": crop is not None,
            }
        )
        return f"{self.folder.name}/{PAGE}#{anchor}"

    @property
    def page(self) -> Path:
        return self.folder / PAGE

    def save(self, heading: dict[str, Any]) -> None:
        if self.photos:
            write_page("mistakes.html", self.page, photos=self.photos, **heading)


def describe_extent(photos: int) -> str:
    """Of the viewer, for a set that has mistakes in so many photos."""
    limit = f", for the worst {MAX_PHOTOS} photos; the CSV has all" if photos > MAX_PHOTOS else ""
    return f"Each one opens as its whole photo{limit}." if photos else ""


def _in_percent(box: Array, size: Sequence[int]) -> Array:
    """Of the photo's width and height, and cut off at its edge."""
    start, stop = (np.clip(100 * corner / size, 0, 100) for corner in (box[:2], box[:2] + box[2:4]))
    return np.round([*start, *(stop - start)], 2)
