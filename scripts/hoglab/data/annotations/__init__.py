"""Photos with their boxes, from any annotation format. Each format has a reader here."""

from hoglab.data.annotations.photos import read_labelled_photos
from hoglab.data.photos import LabelledPhotos, Photo

__all__ = ["LabelledPhotos", "Photo", "read_labelled_photos"]
