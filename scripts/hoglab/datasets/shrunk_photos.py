"""Large photos, kept shrunk while a run lasts.

Every feature reads every photo twice or more, and decoding a large one takes longer than
describing it. But shrunk pixels would be most of what a study leaves on disk. So they are no
job's output: a run deletes them when it ends, and a later one shrinks again what it needs.
"""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoglab.arrays import Image
from hoglab.data.files import whole_or_absent
from hoglab.data.images import read_image
from hoglab.data.pixel_range import PixelRange
from hoglab.data.samples import limit_size

FOLDER = "shrunk-photos"
"""Beside the folders of training and test samples."""


@dataclass
class ShrunkPhotos:
    samples_folder: Path
    max_side: int | None
    pixel_range: PixelRange | None

    def read(self, photo: str) -> Image:
        try:
            return np.load(self._file(photo))
        except FileNotFoundError:
            image = limit_size(read_image(photo, self.pixel_range), self.max_side)
            self.keep(photo, image)
            return image

    def keep(self, photo: str, image: Image) -> None:
        """The job that loads the samples calls this for each, which replaces an edited one."""
        with whole_or_absent(self._file(photo)) as partial:
            np.save(partial, image)

    def _file(self, photo: str) -> Path:
        key = hashlib.sha256(json.dumps([photo, self.max_side, self.pixel_range]).encode())
        return self.samples_folder.resolve().with_name(FOLDER) / f"{key.hexdigest()[:32]}.npy"


def remove_shrunk_photos(samples_folder: Path) -> None:
    shutil.rmtree(samples_folder.with_name(FOLDER), ignore_errors=True)
