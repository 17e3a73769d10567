"""Classical computer vision: features, classifiers and fast CPU detectors."""

from hoglab.errors import InputError
from hoglab.model_file import load

__all__ = ["InputError", "load"]
