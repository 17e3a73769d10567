"""Paths in the config: where they lead, and which of them a rule provides."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ValidationInfo

from hoglab.errors import InputError, nearest_hint

DEMO_PREFIX = "demo:"
DEMO_FOLDER = "demo-data"


@dataclass
class Places:
    """What resolving a path needs to know, and what it finds out."""

    data_dir: Path
    results: Path
    made_by_rules: dict[str, str] = field(default_factory=dict)
    """For a path that a rule provides, the output of that rule."""

    def resolve(self, written: str) -> str:
        if written.startswith(DEMO_PREFIX):
            folder = self.results / DEMO_FOLDER
            path = folder / written.removeprefix(DEMO_PREFIX)
            self.made_by_rules[str(path)] = str(folder)
            return str(path)
        path = self.data_dir / Path(written).expanduser()
        if not path.exists():
            raise InputError(f"{path} does not exist. {_hint(path)}")
        return str(path)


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


DataPath = Annotated[str, AfterValidator(_resolve)]
"""A file or folder to read. After validation it includes `data_dir`."""
