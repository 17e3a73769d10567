"""What jobs hand on: cut windows and detections as arrays."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from hoglab.arrays import Array, Boxes
from hoglab.datasets.stored_photos import Sets
from hoglab.detection.mining import Mined
from hoglab.detection.window import Windows

Item = TypeVar("Item")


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
