"""Region proposals from a MATLAB struct: for each frame, feature maps and boxes on them.

frames(i).img_name   the frame's file
frames(i).Hogs{o}    rows x columns x channels, a map for each image offset o
img_rects{o}         4xN, [x1; y1; x2; y2] in pixels, 1-based and inclusive
hog_rects{o}         the same N boxes in cells of the map
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.annotations.matching import match_names
from hoglab.data.files import list_images
from hoglab.data.formats.matlab import MatlabObject, read_variable
from hoglab.errors import InputError


@dataclass
class ProposalFrame:
    name: str
    maps: list[Array]
    cells: list[Array]
    """For each map, (N, 4) whole numbers x1, y1, x2, y2: 0-based and half-open."""
    boxes: Boxes
    """The proposals of all the maps, in pixels."""

    def vectors(self) -> Array:
        """A row for each box: its cells of the map, flattened column-major as MATLAB does."""
        rows = [
            feature_map[y1:y2, x1:x2].ravel("F")
            for feature_map, cells in zip(self.maps, self.cells, strict=True)
            for x1, y1, x2, y2 in cells.tolist()
        ]
        return np.array(rows, np.float32)


def read_proposals(path: Path, variable: str, width: int) -> list[ProposalFrame]:
    """`width` is the length of the vectors that the model was trained on."""
    sequence = read_variable(path, variable)
    try:
        frames = [_frame(frame, sequence) for frame in _as_list(sequence["frames"])]
        for frame in frames:
            _check(frame, width, path)
    except InputError:
        raise
    except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
        raise InputError(
            f"{path}: '{variable}' is not laid out as region proposals ({error!r}). It needs "
            "frames(i).img_name, frames(i).Hogs{o}, img_rects{o} and hog_rects{o}."
        ) from error
    if not frames:
        raise InputError(f"{path}: '{variable}' has no frames. Save it again.")
    return frames


def find_images(frames: list[ProposalFrame], folder: Path) -> list[Path]:
    matched = match_names(list_images(folder), folder, [frame.name for frame in frames])
    paths = {index: path for path, index in matched.items()}
    if missing := [frame.name for index, frame in enumerate(frames) if index not in paths]:
        raise InputError(f"{folder} lacks the frames {', '.join(missing)}. Copy them there.")
    return [paths[index] for index in range(len(frames))]


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _frame(frame: dict[str, Any], sequence: dict[str, Any]) -> ProposalFrame:
    """The rectangles are the frame's own if it has any, and otherwise the sequence's."""
    owner = frame if "img_rects" in frame else sequence
    pixels, cells = (
        [_corners(r) for r in _as_list(owner[key])] for key in ("img_rects", "hog_rects")
    )
    if list(map(len, pixels)) != list(map(len, cells)):
        raise ValueError("img_rects and hog_rects differ in number")
    corners = np.concatenate(pixels)
    if isinstance(name := _as_list(frame["img_name"])[0], MatlabObject):
        raise ValueError("img_name is a MATLAB string; convert it with char")
    return ProposalFrame(
        name=str(name),
        maps=[np.atleast_3d(feature_map) for feature_map in _as_list(frame["Hogs"])],
        cells=[np.rint(rectangles).astype(int) for rectangles in cells],
        boxes=np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]]),
    )


def _corners(rectangles: Array) -> Array:
    if rectangles.size and (len(rectangles) != 4 or not np.isfinite(rectangles).all()):
        raise ValueError("rectangles must be 4xN finite numbers")
    return rectangles.astype(float).T.reshape(-1, 4) - [1, 1, 0, 0]


def _check(frame: ProposalFrame, width: int, path: Path) -> None:
    place = f"{path}, frame {frame.name}"
    for feature_map, cells in zip(frame.maps, frame.cells, strict=True):
        rows, columns, channels = feature_map.shape
        if not np.isfinite(feature_map).all():
            raise InputError(f"{place}: a feature map holds NaN or infinity. Compute it again.")
        if (cells < 0).any() or (cells[:, 2:] > [columns, rows]).any():
            raise InputError(
                f"{place}: a box of hog_rects leaves its map of {rows}x{columns} cells. "
                "Boxes are [x1; y1; x2; y2], counted from 1."
            )
        widths = (cells[:, 2:] - cells[:, :2]).clip(min=0).prod(axis=1) * channels
        if (widths != width).any():
            raise InputError(
                f"{place}: proposals have {widths[widths != width][0]:,} values, but the training "
                f"vectors have {width:,}. Train on the features that belong to these proposals."
            )
