"""The one plain dict that each job gets: only what it uses, so only that makes it run again."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from hoglab.component import Component
from hoglab.data.conventions import companion_files
from hoglab.data.fingerprints import SNAPSHOTS, Snapshot, fingerprint
from hoglab.workflow.config.paths import Places
from hoglab.workflow.digests import code_digest


def job_parameters(script: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """`settings` as plain data, plus a digest of the code of the script and of its components."""
    modules: list[str] = []

    def plain(value: Any) -> Any:
        if isinstance(value, Component):
            modules.extend(value.modules())
            return value.spec()
        if isinstance(value, BaseModel | dict):
            return {key: plain(item) for key, item in dict(value).items()}
        return [plain(item) for item in value] if isinstance(value, list | tuple) else value

    parameters = plain(settings)
    return {**parameters, "code": code_digest(script, modules)}


def snapshots_read_by(job: Any) -> list[Snapshot]:
    """Snakemake's job names them by their fingerprints, in its setting `files`."""
    named = job.params.job.get("files", ())
    return [snapshot for snapshot in SNAPSHOTS.values() if snapshot.fingerprint in named]


@dataclass
class Sources:
    """The data that a job reads from outside the DAG's usual files."""

    places: Places
    paths: Iterable[str]

    def __post_init__(self) -> None:
        self.paths = sorted(set(self.paths))

    def inputs(self) -> list[str]:
        """The outputs of the rules that generate or download some of it."""
        made = self.places.made_by_rules
        return sorted({made[path] for path in self.paths if path in made})

    def fingerprints(
        self, ignored: Collection[str] = (), excerpts: Mapping[str, str] | None = None
    ) -> list[str]:
        """Of the rest, which is the user's own and may change at any time."""
        own = [path for path in self.paths if path not in self.places.made_by_rules]
        beside = companion_files(list(map(Path, own)))
        return [fingerprint(str(path), ignored, excerpts) for path in (*own, *beside)]
