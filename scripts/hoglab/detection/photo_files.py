"""What jobs hand on: sets of photos as JSON, and cut windows and detections as arrays."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.data.annotations import LabelledPhotos, Photo
from hoglab.detection.mining import Mined
from hoglab.detection.training_set import TrainingSet
from hoglab.detection.window import ObjectShape, Windows

Item = TypeVar("Item")

Sets = dict[str, LabelledPhotos]
"""By the name of the split: `validation`, `test`, `test-<name>`."""


def save_training(path: str | Path, training: TrainingSet, digest: str) -> None:
    """`digest` is of the pixels: it makes the file change when they do."""
    _write(path, {**asdict(training), "digest": digest})


def load_training(path: str | Path) -> TrainingSet:
    saved = json.loads(Path(path).read_text())
    photos, crops = list(map(_photo, saved["photos"])), list(map(Path, saved["crops"]))
    return TrainingSet(photos, crops, ObjectShape(**saved["shape"]))


def save_sets(path: str | Path, sets: Sets, digest: str) -> None:
    _write(path, {"sets": {name: asdict(one) for name, one in sets.items()}, "digest": digest})


def load_sets(*paths: str | Path) -> Sets:
    return {
        name: LabelledPhotos(**saved | {"photos": list(map(_photo, saved["photos"]))})
        for path in paths
        for name, saved in json.loads(Path(path).read_text())["sets"].items()
    }


def save_windows(folder: str | Path, windows: Windows) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    np.save(f"{folder}/positives.npy", windows.positives)
    np.save(f"{folder}/negatives.npy", windows.negatives[0])


def load_windows(folder: str | Path) -> Windows:
    positives, negatives = (np.load(f"{folder}/{n}.npy", "r") for n in ("positives", "negatives"))
    return Windows(positives, [negatives])


def save_mined(path: str | Path, mined: Mined) -> None:
    np.savez(path, windows=mined.windows, scores=mined.scores)


def load_mined(shards: Sequence[str], count: int) -> Array:
    """The `count` worst false alarms of one round."""
    worst: list[Mined] = []
    for path in shards:
        with np.load(path) as saved:
            worst = [Mined.worst_of([*worst, Mined(**saved)], count)]
    return worst[0].windows


def shard_of(items: Sequence[Item], shard: int, shards: int) -> Sequence[Item]:
    """Shards are consecutive, so that joining them restores the order."""
    return items[len(items) * shard // shards : len(items) * (shard + 1) // shards]


def save_scan(path: str | Path, found: Sequence[Boxes]) -> None:
    counts = np.array([len(boxes) for boxes in found], int)
    np.savez(path, boxes=np.vstack([np.empty((0, 5)), *found]), counts=counts)


def load_scans(
    paths: Sequence[str], scorers: Sequence[str], sets: Sets
) -> dict[str, dict[str, list[Boxes]]]:
    """Each photo's detections, by split and then by scorer, from every scorer's shards in turn."""
    found = (boxes for path in paths for boxes in _load_scan(path))
    scans: dict[str, dict[str, list[Boxes]]] = {split: {} for split in sets}
    for scorer in scorers:
        for split, one in sets.items():
            scans[split][scorer] = [next(found) for _ in one.photos]
    return scans


def _load_scan(path: str) -> list[Boxes]:
    with np.load(path) as saved:
        return np.split(saved["boxes"], np.cumsum(saved["counts"]))[:-1]


def _photo(saved: dict[str, Any]) -> Photo:
    boxes, ignored = (np.array(saved[key], float).reshape(-1, 4) for key in ("boxes", "ignored"))
    return Photo(Path(saved["path"]), tuple(saved["size"]), boxes, ignored, saved["id"])


def _write(path: str | Path, content: dict[str, Any]) -> None:
    def plain(value: Any) -> Any:
        return str(value) if isinstance(value, Path) else value.tolist()

    Path(path).write_text(json.dumps(content, default=plain))
