"""Detections in other tools' formats."""

import json
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

from hoglab.arrays import Array, Boxes
from hoglab.data.photos import LabelledPhotos


def id_from_name(path: Path) -> int | str:
    """An image's name without the extension, as a number if it is one."""
    return int(path.stem) if path.stem.isdecimal() else path.stem


def coco_results(image_id: int | str, detections: Boxes, category_id: int = 1) -> list[dict]:
    return [
        {
            "image_id": image_id,
            "category_id": category_id,
            "bbox": [round(value, 2) for value in box],
            "score": score,
        }
        for *box, score in detections.tolist()
    ]


def mot_lines(frame: int, detections: Boxes, tracks: Array | None = None) -> Iterator[str]:
    """`frame` counts from 1, as the pixels of this format do. Without tracks the id is -1."""
    numbers: Any = repeat(-1) if tracks is None else tracks
    for (x, y, width, height, score), number in zip(detections, numbers, strict=False):
        box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"
        yield f"{frame},{number},{box},{score:.6g},-1,-1,-1\n"


def write_coco_results(path: str | Path, labelled: LabelledPhotos, found: Sequence[Boxes]) -> None:
    """With the ids of the annotations where they have any, and otherwise `id_from_name`."""
    results = [
        result
        for image_id, detections in zip(_ids(labelled), found, strict=True)
        for result in coco_results(image_id, detections, labelled.class_ids[0])
    ]
    Path(path).write_text(json.dumps(results))


def write_mot(path: str | Path, labelled: LabelledPhotos, found: Sequence[Boxes]) -> None:
    """With the frame numbers of MOTChallenge annotations; otherwise photos count from 1."""
    frames: Any = _ids(labelled) if labelled.is_sequence else range(1, len(found) + 1)
    with Path(path).open("w") as file:
        for frame, detections in zip(frames, found, strict=True):
            file.writelines(mot_lines(frame, detections))


def _ids(labelled: LabelledPhotos) -> list[int | str]:
    """Photos without an id of their own get numbers after the greatest in use."""
    own = [photo.id for photo in labelled.photos]
    if all(id_ is None for id_ in own):
        return [id_from_name(photo.path) for photo in labelled.photos]
    first_free = max((id_ for id_ in own if isinstance(id_, int)), default=0) + 1
    return [first_free + index if id_ is None else id_ for index, id_ in enumerate(own)]
