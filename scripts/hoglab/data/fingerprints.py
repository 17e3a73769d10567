"""Short names for the contents of a user's files, which change when and only when they do.

A file is read again only if its size, its times or its inode differ from the last look.
"""

import hashlib
import json
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from hoglab.data.files import is_junk, write_whole

CACHE = Path(".snakemake/fingerprints")


@dataclass(eq=False)
class Snapshot:
    """A file, or every file below a folder, at one moment. Files go by their names inside it."""

    path: str
    states: dict[str, str]
    """What the file system says of each file."""
    contents: dict[str, str]
    """A digest of each file's bytes."""
    ignored: Collection[str] = ()
    """The lower-case stems of files that do not count."""
    excerpts: Mapping[str, str] = field(default_factory=dict)
    """For files of which only a part counts, a digest of that part."""

    @classmethod
    def take(cls, path: str) -> "Snapshot":
        cache = CACHE / f"{_digest(os.path.realpath(path))}.json"
        known: dict[str, str] = {}
        with suppress(FileNotFoundError):
            known = json.loads(cache.read_bytes())
        states = _states(path)
        contents = {
            name: known.get(state) or _content(Path(path, name)) for name, state in states.items()
        }
        current = dict(zip(states.values(), contents.values(), strict=True))
        if current != known and CACHE.parent.is_dir():
            write_whole(cache, json.dumps(current))
        return cls(path, states, contents)

    @cached_property
    def fingerprint(self) -> str:
        return _digest(json.dumps({**self.contents, **self.excerpts}))

    def without(self, stems: Collection[str]) -> "Snapshot":
        """A snapshot in which the files of these stems do not count."""
        part = replace(self, ignored=stems)
        part.contents = {n: digest for n, digest in self.contents.items() if not part._ignores(n)}
        return part

    def with_excerpts(self, excerpts: Mapping[str, str]) -> "Snapshot":
        """A snapshot in which any of these files, by their paths, counts by its digest here."""
        names = {
            "/".join(Path(file).relative_to(self.path).parts): digest
            for file, digest in excerpts.items()
            if Path(file).is_relative_to(self.path)
        }
        return replace(self, excerpts=names)

    def changed_files(self) -> list[Path]:
        """Those that were added, removed or written to since, even with the same bytes."""
        now = _states(self.path)
        names = sorted({name for name, _ in now.items() ^ self.states.items()})
        watched = (name for name in names if not self._ignores(name))
        return [Path(self.path, name) for name in watched if self._differs(name, now.get(name, ""))]

    def _differs(self, name: str, state: str) -> bool:
        """The last two fields of a state also move with permissions, tags and backups."""
        if state.rsplit(" ", 2)[0] != self.states.get(name, "").rsplit(" ", 2)[0]:
            return True
        return _content(Path(self.path, name)) != self.contents[name]

    def _ignores(self, name: str) -> bool:
        return bool(name) and Path(name).stem.lower() in self.ignored


SNAPSHOTS: dict[str, Snapshot] = {}
"""Of every path that this process has fingerprinted, as it first found it."""


def fingerprint(
    path: str, ignored: Collection[str] = (), excerpts: Mapping[str, str] | None = None
) -> str:
    """Of the names and bytes of a file, or of those below a folder whose stem is not `ignored`."""
    if path not in SNAPSHOTS:
        SNAPSHOTS[path] = Snapshot.take(path)
    snapshot = SNAPSHOTS[path].without(ignored) if ignored else SNAPSHOTS[path]
    snapshot = snapshot.with_excerpts(excerpts) if excerpts else snapshot
    if snapshot.fingerprint != SNAPSHOTS[path].fingerprint:
        SNAPSHOTS[f"{path}, in part: {snapshot.fingerprint}"] = snapshot
    return snapshot.fingerprint


def _states(path: str) -> dict[str, str]:
    if Path(path).is_dir():
        return dict(sorted(_states_below(path, "", ())))
    return {"": _state("", Path(path).stat())} if Path(path).is_file() else {}


def _states_below(folder: str, prefix: str, above: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    real = os.path.realpath(folder)
    if real in above:  # A link that leads back up.
        return
    for entry in os.scandir(folder):
        name = prefix + entry.name
        if is_junk(entry.name):
            continue
        if entry.is_dir():
            yield from _states_below(entry.path, f"{name}/", (*above, real))
        else:
            yield name, _state(name, entry.stat()) if entry.is_file() else name


def _state(name: str, status: os.stat_result) -> str:
    return f"{name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _content(path: Path) -> str:
    """A file that cannot be read is left for the job that needs it to report."""
    if not (path.is_file() and os.access(path, os.R_OK)):
        return "unreadable"
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]
