"""A record of every file that hoglab wrote, so that it deletes and replaces no other.

Each job keeps its own entry, in a hidden folder of its study, so that jobs need no lock and a
study's folder can be moved or deleted whole.
"""

import hashlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from hoglab.data.files import write_whole

LEDGER = ".written"
LAST_ANSWERS = f"{LEDGER}/.answers.npz"
"""For the next run to compare with. It is no job's output, as Snakemake deletes those first."""
UNFINISHED = "unfinished"
"""In place of a digest, for an output of a job that was killed: all of it is that job's."""
DIGESTED_BYTES = 16 * 2**20
_LEFT_BY_PROGRAMS = (".snakemake_timestamp", ".DS_Store", "._", "Thumbs.db", "desktop.ini")


class Entry:
    """One job's files, by their paths in `folder`."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name = folder, name
        self.file = folder / LEDGER / f"{name}.json"

    @classmethod
    def of_job(cls, job: Any) -> "Entry":
        """Snakemake's job is known by its log: in `<study>/logs`, or `.logs` without a study."""
        study = job.wildcards.get("study", "")
        logs = f"{study}/logs/" if study else ".logs/"
        results, _, name = Path(job.log[0]).with_suffix("").as_posix().rpartition(logs)
        return cls(Path(results, study), name)

    def claim(self, outputs: Iterable[str | Path]) -> None:
        """Before the job writes anything."""
        self._write(dict.fromkeys(map(Path, outputs), UNFINISHED))

    def record(self, outputs: Iterable[str | Path]) -> None:
        """After it has written all that it will."""
        self._write({file: file_digest(file) for path in outputs for file in files_in(Path(path))})

    def read(self) -> dict[Path, str]:
        saved = json.loads(self.file.read_bytes())
        return {self.folder / name: digest for name, digest in saved.items()}

    def remove(self) -> None:
        """With the job's log and benchmark."""
        self.file.unlink()
        for kind, suffix in (("logs", "log"), ("benchmarks", "tsv")):
            (self.folder / kind / f"{self.name}.{suffix}").unlink(missing_ok=True)

    def _write(self, digests: dict[Path, str]) -> None:
        inside = {
            file.relative_to(self.folder).as_posix(): digest
            for file, digest in digests.items()
            if file.is_relative_to(self.folder)
        }
        write_whole(self.file, json.dumps(inside))


class Ledger:
    """All the entries of a study's folder, or of the folder of results itself."""

    def __init__(self, folder: Path) -> None:
        files = (folder / LEDGER).rglob("[!.]*.json")
        names = (file.relative_to(folder / LEDGER).with_suffix("").as_posix() for file in files)
        self.entries = [Entry(folder, name) for name in names]
        self.digests: dict[Path, set[str]] = defaultdict(set)
        for entry in self.entries:
            for file, digest in entry.read().items():
                self.digests[file].add(digest)

    def wrote(self, file: Path) -> bool:
        """Whether the file is just as a job left it."""
        if any(UNFINISHED in self.digests.get(path, ()) for path in (file, *file.parents)):
            return True
        return file in self.digests and file_digest(file) in self.digests[file]

    def missing_from(self, folder: Path) -> list[Path]:
        return [file for file in self.digests if file.is_relative_to(folder) and not file.exists()]


def files_in(path: Path) -> Iterator[Path]:
    """A file itself, or every file below a folder. A link counts as a file."""
    if path.is_dir() and not path.is_symlink():
        for entry in path.iterdir():
            yield from files_in(entry)
    elif os.path.lexists(path) and not path.name.startswith(_LEFT_BY_PROGRAMS):
        yield path


def remove_if_empty(folder: Path, top: Path) -> None:
    """Also the folders above it and below `top`, while they hold only what programs leave."""
    while folder != top and not folder.is_symlink() and not any(files_in(folder)):
        shutil.rmtree(folder)
        folder = folder.parent


def file_digest(file: Path) -> str:
    """Times would not do: Snakemake touches outputs, and users copy folders."""
    if not file.is_file():
        return "link"
    with file.open("rb") as opened:
        start = opened.read(DIGESTED_BYTES)
    return f"{file.stat().st_size}-{hashlib.sha256(start).hexdigest()[:16]}"
