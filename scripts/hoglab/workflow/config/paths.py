"""Paths in the config: where they lead, and which of them a rule provides."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ValidationError, ValidationInfo

from hoglab.data.fingerprints import fingerprint
from hoglab.data.public_sets import PUBLIC_SETS
from hoglab.errors import InputError, nearest_hint
from hoglab.workflow.config.checks import take

DEMO_PREFIX = "demo:"
DEMO_FOLDER = "demo-data"
DOWNLOAD_STAMP = ".downloaded"
"""In a downloaded set's folder. It holds the fingerprint that the folder had on arrival."""


@dataclass
class Places:
    """What resolving a path needs to know, and what it finds out."""

    data_dir: Path
    results: Path
    download: bool = False
    made_by_rules: dict[str, str] = field(default_factory=dict)
    """For a path that a rule provides, the output of that rule."""
    study: str = ""
    """The name of the study whose paths are being resolved."""

    def resolve(self, written: str) -> str:
        """With forward slashes even on Windows, since Snakemake matches paths as text."""
        if written.startswith(DEMO_PREFIX):
            folder = self.results / DEMO_FOLDER
            return self._made_by(folder, folder / written.removeprefix(DEMO_PREFIX))
        path = self.data_dir / Path(written).expanduser()
        if self.download and (stamp := self._download_stamp(path)):
            return self._made_by(stamp, path)
        path = existing(path)
        self._check_apart(path)
        return path.as_posix()

    def _made_by(self, output: Path, path: Path) -> str:
        self.made_by_rules[path.as_posix()] = output.as_posix()
        return path.as_posix()

    def _check_apart(self, path: Path) -> None:
        """A run must neither write among its inputs, nor replace them."""
        real, results = path.resolve(), self.results.resolve()
        if results.is_relative_to(real):
            raise InputError(
                f"the results would be written into the input {real}. Run from a folder outside "
                "it, or move them with `pathvars: {results: FOLDER}`."
            )
        if self.study and real.is_relative_to(results / self.study):
            raise InputError(
                f"{path} is among this study's results, which a run replaces. Copy it elsewhere."
            )

    def _download_stamp(self, path: Path) -> Path | None:
        """The download's output, if the path is in a public set that is missing or as it came.

        A set that the user has supplied or changed is the user's, and is watched like any folder.
        """
        for name, public_set in PUBLIC_SETS.items():
            folder = self.data_dir / name
            inside = path.is_relative_to(folder) and path.relative_to(folder).as_posix()
            if not inside or not public_set.provides(inside):
                continue
            stamp = folder / DOWNLOAD_STAMP
            if not any(folder.glob("*")):
                return stamp
            unchanged = stamp.exists() and stamp.read_text("utf-8") == fingerprint(
                str(folder.resolve())
            )
            return stamp if unchanged and path.exists() else None
        return None


class MissingPathError(InputError):
    pass


def unless_optional(given: Any, validate: Callable[[Any], Any]) -> Any:
    """What `validate` gives; or None if `given` is marked optional and lacks nothing but files."""
    try:
        return validate(given)
    except ValidationError as error:
        causes = [fault.get("ctx", {}).get("error") for fault in error.errors()]
        settings = dict(given) if isinstance(given, dict) else {}
        only_missing = all(isinstance(cause, MissingPathError) for cause in causes)
        if not (only_missing and take(settings, "optional") is True):
            raise
        name = take(settings, "name") or take(settings, "path")
        logging.getLogger("hoglab").warning("The optional %s is left out: %s", name, causes[0])
        return None


def existing(path: Path) -> Path:
    """A `*` in a file's name stands for any text, as long as one file fits."""
    if path.exists():
        return path
    matches = sorted(path.parent.glob(path.name)) if "*" in path.name else []
    if not matches:
        raise MissingPathError(f"{path} does not exist. {_hint(path)}")
    if len(matches) > 1:
        raise InputError(f"{path} fits {', '.join(match.name for match in matches)}. Name one.")
    return matches[0]


def _hint(missing: Path) -> str:
    while not missing.parent.exists():
        missing = missing.parent
    neighbours = sorted(entry.name for entry in missing.parent.glob("[!.]*"))
    if 0 < len(neighbours) <= 20:
        return (
            f"{missing.parent} holds no '{missing.name}'. {nearest_hint(missing.name, neighbours)}"
        )
    return "Relative paths start at data_dir, which is the working directory unless it is set."


def _resolve(written: str, info: ValidationInfo) -> str:
    assert isinstance(info.context, Places)
    return info.context.resolve(written)


def _resolve_if_present(written: str | None, info: ValidationInfo) -> str | None:
    try:
        return _resolve(written, info) if written else None
    except MissingPathError:
        return None


OptionalDataPath = Annotated[str | None, AfterValidator(_resolve_if_present)]
"""Like `DataPath`, but None where it does not exist."""

DataPath = Annotated[str, AfterValidator(_resolve)]
"""A file or folder to read. After validation it includes `data_dir`."""
