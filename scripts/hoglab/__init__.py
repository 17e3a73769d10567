"""Computer vision on a CPU: features, classifiers and small, fast detectors."""

from hoglab.errors import InputError
from hoglab.model_file import load

__all__ = ["InputError", "load"]
