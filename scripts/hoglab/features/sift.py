"""SIFT descriptors (Lowe 2004): on a dense grid, at keypoints, or read from MATLAB files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import cv2
import numpy as np
from annotated_types import Ge, Le, MinLen

from hoglab.arrays import Array, Image
from hoglab.component import Count
from hoglab.data.images import image_size, to_grey
from hoglab.errors import InputError
from hoglab.features.dense_sift import (
    BINS_ACROSS,
    LENGTH,
    Window,
    dense_sift,
    face_right,
    grid,
    orientation_planes,
)
from hoglab.features.local import Descriptors, Extractor, at_least, grid_positions


@dataclass(kw_only=True, eq=False)
class Sift(Extractor):
    at: Literal["grid", "keypoints", "files"] = "grid"
    """A dense `grid`, OpenCV's `keypoints`, or `files`: `NAME.jpg.mat` beside each `NAME.jpg`."""
    step: Count = 8
    """Pixels between the grid's descriptors."""
    bins: Annotated[tuple[Annotated[int, Ge(1), Le(64)], ...], MinLen(1)] = (4, 8)
    """Sizes of a spatial bin in pixels, with a grid for each. A descriptor is four bins wide."""
    window: Window = "flat"
    """The grid's weighting: `gaussian` as Lowe's, or `flat` within each bin, which is quicker."""
    root: bool = True
    """Whether to use RootSIFT: the square root of a descriptor that sums to 1."""

    def __post_init__(self) -> None:
        if self.mirror and self.at != "grid":
            raise InputError(f"mirror works on a grid only, not at: {self.at}. Set mirror: false.")

    @property
    def length(self) -> int:
        return LENGTH

    def extract(self, image: Image) -> Descriptors:
        if self.at == "files":
            raise InputError(
                "SIFT with `at: files` reads NAME.jpg.mat beside each image file, so it cannot "
                "describe an array or a crop. Give image files, or train with `at: keypoints`."
            )
        grey = at_least(to_grey(image), max(self.min_side, BINS_ACROSS * max(self.bins)))
        return self._on_grid(grey) if self.at == "grid" else self._at_keypoints(grey)

    def extract_sample(self, images: Sequence[Image], index: int, image: Image) -> Descriptors:
        if self.at == "files" and hasattr(images, "paths"):
            return self._from_file(Path(images.paths[index]))
        return self.extract(image)

    def _on_grid(self, grey: Image) -> Descriptors:
        planes = orientation_planes(grey.astype(np.float32))
        positions = []
        for size in self.bins:
            to_centre = size * (BINS_ACROSS - 1) / 2
            rows, columns = (grid(extent, self.step, size) + to_centre for extent in grey.shape)
            positions.append(grid_positions(columns, rows, grey.shape))
        ends = np.cumsum([len(some) for some in positions])
        values = np.empty((ends[-1], LENGTH), np.float32)
        for size, part in zip(self.bins, np.split(values, ends[:-1]), strict=True):
            dense_sift(planes, self.step, size, self.window, self.root, part)
        if self.mirror:
            face_right(values)
        return Descriptors(values, np.vstack(positions))

    def _at_keypoints(self, grey: Image) -> Descriptors:
        # No contrast threshold, as in VLFeat: OpenCV's own leaves sky and sea undescribed.
        keypoints, values = cv2.SIFT.create(contrastThreshold=0).detectAndCompute(grey, None)
        centres = np.reshape([keypoint.pt for keypoint in keypoints], (-1, 2))
        values = values if keypoints else np.empty((0, LENGTH))
        return self._normalised(values, centres, grey.shape[::-1])

    def _from_file(self, image: Path) -> Descriptors:
        from hoglab.data.formats.matlab import read_variable

        path = image.with_name(f"{image.name}.mat")
        if not path.is_file():
            raise InputError(f"{path} is missing. Add it, or compute SIFT with `at: keypoints`.")
        frames, values = read_variable(path, "f"), read_variable(path, "d")
        if not _is_vl_sift_output(frames, values):
            raise InputError(
                f"{path} should hold the output of vl_sift: `f` (4 x N) and `d` ({LENGTH} x N), "
                "finite, and `d` not negative. Save them again from [f, d] = vl_sift(image)."
            )
        centres = frames.reshape(4, -1)[:2].T - 1
        return self._normalised(values.reshape(LENGTH, -1).T, centres, image_size(image))

    def _normalised(self, values: Array, centres: Array, size: tuple[int, ...]) -> Descriptors:
        values = np.ascontiguousarray(values, np.float32)
        values = np.sqrt(values) if self.root else values
        values = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-12)
        return Descriptors(values, ((centres + 0.5) / size).astype(np.float32))


def _is_vl_sift_output(frames: Any, values: Any) -> bool:
    if not all(isinstance(m, np.ndarray) and m.dtype.kind in "uif" for m in (frames, values)):
        return False
    if frames.size == values.size == 0:
        return True
    return bool(
        (frames.shape[:1], values.shape[:1]) == ((4,), (LENGTH,))
        and frames.size // 4 == values.size // LENGTH
        and np.isfinite(frames).all()
        and np.isfinite(values).all()
        and values.min() >= 0
    )
