"""Detections written out as they arrive: as CSV, counts, COCO results or MOTChallenge text."""

import csv
import json
from collections.abc import Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import TextIO, TypeGuard

from hoglab.data.files import is_video
from hoglab.data.tables import as_text
from hoglab.detection.detections import Detections
from hoglab.errors import InputError


class Writer:
    def __init__(self, file: TextIO) -> None:
        self.file = file

    def write(self, path: Path | str, frame: int, detections: Detections) -> None:
        """`frame` counts from 0, in a video or among a folder's images."""
        raise NotImplementedError

    def finish(self) -> None:
        self.file.flush()


class CsvWriter(Writer):
    """A row for each detection."""

    def __init__(self, file: TextIO, with_tracks: bool = False) -> None:
        super().__init__(file)
        self.rows = csv.writer(file, lineterminator="\n")
        box, track = ["x", "y", "width", "height"], ["track"] if with_tracks else []
        self.rows.writerow(["image", "frame", *box, "score", *track, "label", "probability"])

    def write(self, path: Path | str, frame: int, detections: Detections) -> None:
        image, labels = as_text(str(path)), detections.labels.tolist()
        for index, probability in enumerate(detections.probabilities.tolist()):
            box = [f"{value:.2f}" for value in detections.boxes[index].tolist()]
            track = [] if detections.tracks is None else [detections.tracks[index]]
            score, label = f"{detections.scores[index]:.6g}", as_text(labels[index])
            self.rows.writerow([image, frame, *box, score, *track, label, f"{probability:.6g}"])


class CountWriter(Writer):
    """A row for each image or frame, and a column for each class."""

    def __init__(self, file: TextIO, classes: Sequence[str]) -> None:
        super().__init__(file)
        self.rows = csv.writer(file, lineterminator="\n")
        self.rows.writerow(["image", "frame", *map(as_text, classes)])

    def write(self, path: Path | str, frame: int, detections: Detections) -> None:
        self.rows.writerow([as_text(str(path)), frame, *detections.counts().values()])


class MotWriter(Writer):
    """Frames and pixels count from 1. So do classes, in the eighth column, if there are several.

    `frame_numbers` has those of images. Without tracks the id is -1.
    """

    def __init__(self, file: TextIO, frame_numbers: Mapping[Path, int | str]) -> None:
        super().__init__(file)
        self.frame_numbers = frame_numbers

    def write(self, path: Path | str, frame: int, detections: Detections) -> None:
        number = self.frame_numbers.get(path) if _is_image(path) else frame + 1
        if number is None:
            return
        for index, (x, y, width, height) in enumerate(detections.boxes.tolist()):
            track = -1 if detections.tracks is None else detections.tracks[index]
            box = f"{x + 1:.2f},{y + 1:.2f},{width:.2f},{height:.2f}"
            score = detections.scores[index]
            label = detections.class_indices[index] + 1 if len(detections.classes) > 1 else -1
            self.file.write(f"{number},{track},{box},{score:.6g},{label},-1,-1\n")


class CocoWriter(Writer):
    """An image with no id is left out, since pycocotools would refuse the whole file for it."""

    def __init__(
        self, file: TextIO, image_ids: Mapping[Path, int | str], category_ids: Sequence[int]
    ) -> None:
        super().__init__(file)
        self.image_ids, self.category_ids = image_ids, category_ids
        self.separator = "\n"
        file.write("[")

    def write(self, path: Path | str, frame: int, detections: Detections) -> None:
        image_id = self.image_ids.get(path) if _is_image(path) else frame
        if image_id is None:
            return
        for index, box in enumerate(detections.boxes.round(2).tolist()):
            category_id = self.category_ids[detections.class_indices[index]]
            result = {"image_id": image_id, "category_id": category_id, "bbox": box}
            self.file.write(
                self.separator + json.dumps(result | {"score": detections.scores[index]})
            )
            self.separator = ",\n"

    def finish(self) -> None:
        self.file.write("\n]\n")
        super().finish()


def _is_image(path: Path | str) -> TypeGuard[Path]:
    """Neither a video, nor a stream's name."""
    return isinstance(path, Path) and not is_video(path)


def open_table(path: str | Path) -> TextIO:
    return Path(path).open("w", encoding="utf-8", errors="backslashreplace", newline="")


def open_counts(path: Path, classes: Sequence[str]) -> TextIO:
    """`open_table`, if that replaces nothing but an earlier table of such counts."""
    if path.is_file() and path.stat().st_size:
        header = StringIO()
        CountWriter(header, classes)
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            if file.read(header.tell()) != header.getvalue():
                raise InputError(
                    f"{path} exists, and does not hold this model's counts. "
                    "Give --counts another file."
                )
    path.parent.mkdir(parents=True, exist_ok=True)
    return open_table(path)
