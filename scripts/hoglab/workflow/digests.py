"""Digests that make Snakemake notice what it would miss: edited modules and changed folders."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from hoglab.data.files import is_junk

LIBRARY = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*(?:from|import) (hoglab[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def digest(value: Any) -> str:
    """A short name for plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def code_digest(script: Path, modules: Iterable[str] = ()) -> str:
    """Of every library module that a script or one of `modules` imports, however indirectly."""
    pending = [*_imports(script), *modules]
    found: dict[str, str] = {}
    while pending:
        module = pending.pop()
        if module not in found and (file := _file_of(module)):
            found[module] = _file_digest(file)
            pending += _imports(file)
    return digest(found)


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


@cache
def _file_of(module: str) -> Path | None:
    """None for a package: its `__init__.py` only lists kinds, and a new kind changes no job."""
    file = LIBRARY.joinpath(*module.split(".")[1:]).with_suffix(".py")
    return file if module != "hoglab" and file.is_file() else None


@cache
def _file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _imports(file: Path) -> list[str]:
    modules = []
    for module, names in _IMPORT.findall(file.read_text(encoding="utf-8")):
        is_package = _file_of(module) is None
        modules += [f"{module}.{n}" for n in re.findall(r"\w+", names)] if is_package else [module]
    return modules
