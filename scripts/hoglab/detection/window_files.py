"""Cut windows on disk, where one job leaves them for the next."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hoglab.arrays import Array
from hoglab.detection.mining import Mined
from hoglab.detection.window import Windows

PARTS = "positives", "backgrounds", "rivals"


def save_windows(folder: str | Path, windows: Sequence[Windows]) -> None:
    """Round 0's windows, for each member of a bank."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for member, own in enumerate(windows):
        for part, pixels in zip(PARTS, [own.positives, *own.negatives], strict=True):
            np.save(f"{folder}/{part}{member}.npy", pixels)


def load_windows(folder: str | Path, member: int) -> Windows:
    positives, *negatives = (np.load(f"{folder}/{part}{member}.npy", "r") for part in PARTS)
    return Windows(positives, negatives)


def save_mined(path: str | Path, mined: Sequence[Mined]) -> None:
    np.savez(path, *(array for own in mined for array in (own.windows, own.scores)))


def load_mined(shards: Sequence[str], member: int, count: int) -> Array:
    """A member's `count` worst false alarms of one round."""
    worst: list[Mined] = []
    for path in shards:
        with np.load(path) as saved:
            own = Mined(saved[f"arr_{2 * member}"], saved[f"arr_{2 * member + 1}"])
        worst = [Mined.worst_of([*worst, own], count)]
    return worst[0].windows
