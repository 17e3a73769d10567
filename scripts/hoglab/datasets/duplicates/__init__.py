"""Finding images that show the same picture, so that no split separates them.

A copy may be re-encoded, resized, letterboxed, mirrored, turned, cropped, brightened or grey. So
may the next frame of a burst or of a pan. Keypoints propose a few candidates for each image
(`search`), and each candidate is aligned (`alignment`) and compared in detail (`comparison`).
"""

from hoglab.datasets.duplicates.comparison import COPY_OVERLAP, PAN_OVERLAP, are_copies
from hoglab.datasets.duplicates.crops import crop_sources
from hoglab.datasets.duplicates.search import copies_between, copies_within
from hoglab.datasets.duplicates.signature import Signature
from hoglab.datasets.duplicates.storage import load_signatures, save_signatures

__all__ = [
    "COPY_OVERLAP",
    "PAN_OVERLAP",
    "Signature",
    "are_copies",
    "copies_between",
    "copies_within",
    "crop_sources",
    "load_signatures",
    "save_signatures",
]
