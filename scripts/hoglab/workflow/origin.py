"""Which config a study's results came from, since two configs may use one name."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from hoglab.data.files import from_here, write_whole
from hoglab.errors import InputError
from hoglab.workflow.ledger import LEDGER

FILE = f"{LEDGER}/.origin.json"


@dataclass
class Origin:
    configs: list[str]
    """The config files that name the study, from the working folder. The demo has none."""
    data: list[str]

    @classmethod
    def of(cls, configs: list[Path], study: str, data: list[str]) -> "Origin":
        naming = [config for config in configs if _names(config, study)] or configs
        return cls([from_here(config.resolve()) for config in naming], data)

    def check_may_replace(self, folder: Path) -> None:
        """It may if it made the folder, or if the study has only moved to another config."""
        if not (folder / FILE).exists() or not any(
            map(Path.exists, (folder / "model.npz", folder / "tables"))
        ):
            return
        earlier = Origin(**json.loads((folder / FILE).read_bytes()))
        if not earlier.configs or set(earlier.configs) & set(self.configs):
            return
        still_there = any(_names(Path(config), folder.name) for config in earlier.configs)
        if still_there or earlier.data != self.data:
            raise InputError(
                f"{folder} holds the results of the study '{folder.name}' in "
                f"{earlier.configs[0]}, and this run would replace them with another config's. "
                f"Rename the study, or delete {folder} if you no longer need them."
            )

    def save(self, folder: Path) -> None:
        write_whole(folder / FILE, json.dumps(asdict(self)))


def _names(config: Path, study: str) -> bool:
    return config.is_file() and study.encode() in config.read_bytes()
