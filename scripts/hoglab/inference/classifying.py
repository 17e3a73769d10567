"""A classifier run over any number of files, in batches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hoglab.data.images import read_image
from hoglab.errors import InputError
from hoglab.parallel import progress

BATCH = 128
"""How many images' vectors are held at once."""


def classify_files(model: Any, paths: list[Path]) -> Iterator[tuple[Path, str, float]]:
    """Each file with its label and score. Then one error names any that could not be read."""
    faults: list[str] = []
    for start in progress(range(0, len(paths), BATCH), f"batches of {BATCH} images"):
        batch = paths[start : start + BATCH]
        try:
            labels, scores = model.predict_with_scores(batch)
        except InputError:
            readable = [path for path in batch if _is_readable(path, faults)]
            if readable == batch:  # The fault lies elsewhere.
                raise
            if not (batch := readable):
                continue
            labels, scores = model.predict_with_scores(batch)
        yield from zip(batch, map(str, labels), map(float, scores), strict=True)
    if faults:
        raise InputError("\n  ".join(["Not every input could be read:", *faults]))


def _is_readable(path: Path, faults: list[str]) -> bool:
    try:
        read_image(path)
    except InputError as error:
        faults.append(str(error))
        return False
    return True
