"""Short names for the state of a user's files, which change when the files do."""

import hashlib
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from hoglab.data.files import is_junk


@cache
def fingerprint(path: str) -> str:
    """Of the name, size and time of a file, or of every file below a folder."""
    entries = (
        sorted(_file_states(path)) if Path(path).is_dir() else [_state(path, Path(path).stat())]
    )
    return hashlib.sha256(os.fsencode("\n".join(entries))).hexdigest()[:12]


def _file_states(folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in above:  # A link that leads back up.
        return
    for entry in os.scandir(folder):
        if is_junk(entry.name):
            continue
        if entry.is_dir():
            yield from _file_states(entry.path, (*above, real))
        else:
            yield _state(entry.path, entry.stat()) if entry.is_file() else entry.path


def _state(name: str, status: os.stat_result) -> str:
    return f"{name} {status.st_size} {status.st_mtime_ns}"
