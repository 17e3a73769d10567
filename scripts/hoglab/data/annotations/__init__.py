"""Photos with their boxes, from any annotation format. Each format has a reader here."""

from hoglab.data.annotations.photos import LabelledPhotos, Photo, read_labelled_photos

__all__ = ["LabelledPhotos", "Photo", "read_labelled_photos"]
