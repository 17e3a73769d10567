"""What a scorer learns from."""

from dataclasses import dataclass, field
from pathlib import Path

from hoglab.data.photos import UNNAMED_CLASS, Photo
from hoglab.datasets.object_shape import ObjectShape


@dataclass
class TrainingSet:
    photos: list[Photo]
    """Labelled photos, then backgrounds, which are photos without boxes."""
    crops: list[Path]
    """Images that an object of the first class fills."""
    shapes: list[ObjectShape]
    """One or more for each class."""
    classes: list[str] = field(default_factory=lambda: [UNNAMED_CLASS])
    upright: bool = True
    """False if objects may be upside down or on their side, which makes turned copies examples."""

    @property
    def shape(self) -> ObjectShape:
        return self.shapes[0]
