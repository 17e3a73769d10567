"""Sets of photos as JSON, which one job hands to the next."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hoglab.data.photos import LabelledPhotos, Photo
from hoglab.data.pixel_range import as_range
from hoglab.datasets.object_shape import ObjectShape
from hoglab.datasets.training_set import TrainingSet

Sets = dict[str, LabelledPhotos]
"""By the names that the user gave them."""

SET_ASIDE = "set-aside.json"
"""Beside the audit of the training data: the set that stands in where there is no `test`."""


def save_training(path: str | Path, training: TrainingSet, digest: str) -> None:
    """`digest` is of the pixels: it makes the file change when they do."""
    _write(path, {**asdict(training), "digest": digest})


def load_training(path: str | Path) -> TrainingSet:
    saved = json.loads(Path(path).read_text())
    photos, crops = list(map(Photo.from_json, saved["photos"])), list(map(Path, saved["crops"]))
    shapes = [ObjectShape(**shape) for shape in saved["shapes"]]
    pixel_range = as_range(saved["pixel_range"])
    unfiltered = list(map(Photo.from_json, saved["unfiltered"]))
    classes, upright = saved["classes"], saved["upright"]
    return TrainingSet(photos, crops, shapes, classes, upright, pixel_range, unfiltered)


def save_sets(path: str | Path, sets: Sets, digest: str) -> None:
    _write(path, {"sets": {name: asdict(one) for name, one in sets.items()}, "digest": digest})


def load_sets(*paths: str | Path) -> Sets:
    return {
        name: LabelledPhotos(**saved | {"photos": list(map(Photo.from_json, saved["photos"]))})
        for path in paths
        for name, saved in json.loads(Path(path).read_text())["sets"].items()
    }


def load_validation(path: str | Path) -> tuple[str, LabelledPhotos]:
    """The validation set's name, and its photos."""
    return load_sets(path).popitem()


def paths_of(sets: Sets) -> list[Path]:
    return [photo.path for one in sets.values() for photo in one.photos]


def _write(path: str | Path, content: dict[str, Any]) -> None:
    def plain(value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value.tolist()

    Path(path).write_text(json.dumps(content, default=plain))
