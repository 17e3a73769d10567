"""Why a study runs again, in words: what differs from its last finished run."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hoglab.data.files import IMAGE_SUFFIXES, write_whole
from hoglab.workflow.jobs import snapshots_read_by
from hoglab.workflow.ledger import LEDGER

FILE = f"{LEDGER}/.inputs.json"
MOST_SETTINGS = 3


@dataclass
class Inputs:
    settings: dict[str, str]
    """As the config has them, by dotted name."""
    files: dict[str, dict[str, str]]
    """For each of the study's paths, its files' digests."""
    code: dict[str, str]
    """The digest of each job's code."""

    @classmethod
    def of(cls, written: dict[str, Any], jobs: list[Any]) -> "Inputs":
        """From a study as it is written in the config, and Snakemake's jobs for it."""
        named = (one for job in jobs for one in snapshots_read_by(job))
        read = sorted(named, key=lambda one: len(one.contents))  # A whole replaces its parts.
        code = {str(job.log[0]): job.params.job["code"] for job in jobs}
        return cls(dict(_flattened(written, "")), {one.path: one.contents for one in read}, code)

    def save(self, folder: Path) -> None:
        write_whole(folder / FILE, json.dumps(asdict(self)))

    def reason_to_rerun(self, folder: Path) -> str | None:
        """None for a study that has not been finished before."""
        if not (folder / FILE).exists():
            return None
        before = Inputs(**json.loads((folder / FILE).read_bytes()))
        reasons = _changed_settings(before.settings, self.settings)
        for path in sorted(self.files.keys() & before.files.keys()):
            reasons += _changed_files(path, before.files[path], self.files[path])
        if not reasons and any(before.code.get(job, now) != now for job, now in self.code.items()):
            return "its code changed, or a library that it computes with"
        return (
            "; ".join(reasons) or "some of its results are missing or out of date, or were forced"
        )


def _flattened(value: Any, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _flattened(item, f"{name}.{key}" if name else str(key))
    else:
        yield name, json.dumps(value, ensure_ascii=False, default=str)


def _changed_settings(before: dict[str, str], now: dict[str, str]) -> list[str]:
    changes = []
    for key in now | before:
        if key not in now:
            if not any(other.startswith(f"{key}.") for other in now):
                changes.append(f"`{key}` was removed")
        elif key not in before:
            changes.append(f"`{key}` was added" if now[key] == "{}" else f"`{key}` is {now[key]}")
        elif before[key] != now[key]:
            changes.append(f"`{key}` changed from {before[key]} to {now[key]}")
    more = len(changes) - MOST_SETTINGS
    return changes[:MOST_SETTINGS] + ([f"{more} more settings changed"] if more > 0 else [])


def _changed_files(path: str, before: dict[str, str], now: dict[str, str]) -> list[str]:
    if "" in now:  # The path is one file.
        return [] if before == now else [f"{path} was edited"]
    edited = {name for name in now.keys() & before.keys() if now[name] != before[name]}
    added, removed = now.keys() - before.keys(), before.keys() - now.keys()
    changes = {"added to": added, "removed from": removed, "edited in": edited}
    return [f"{_counted(names)} {verb} {path}" for verb, names in changes.items() if names]


def _counted(names: set[str]) -> str:
    noun = "photo" if all(Path(name).suffix.lower() in IMAGE_SUFFIXES for name in names) else "file"
    return f"1 {noun} was" if len(names) == 1 else f"{len(names):,} {noun}s were"
