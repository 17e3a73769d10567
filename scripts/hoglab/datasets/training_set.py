"""What a scorer learns from."""

from dataclasses import dataclass
from pathlib import Path

from hoglab.data.photos import Photo
from hoglab.datasets.object_shape import ObjectShape


@dataclass
class TrainingSet:
    photos: list[Photo]
    """Labelled photos, then backgrounds, which are photos without boxes."""
    crops: list[Path]
    """Images that the object fills."""
    shape: ObjectShape
