"""Which config a study's results came from, since two configs may use one name."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from hoglab.data.files import from_here, write_whole
from hoglab.errors import InputError
from hoglab.workflow.config.paths import DEMO_FOLDER
from hoglab.workflow.ledger import LEDGER

FILE = f"{LEDGER}/.origin.json"


@dataclass
class Origin:
    configs: list[str]
    """The files that name the study, from its folder. The workflow's own config is not listed."""
    data: list[str]

    @classmethod
    def of(cls, configs: list[Path], folder: Path, data: list[str]) -> "Origin":
        naming = [config for config in configs if _names(config, folder.name)] or configs
        return cls([from_here(config.resolve(), folder.resolve()) for config in naming], data)

    def check_may_replace(self, folder: Path) -> None:
        """It may if it made the folder, or if the study has only moved to another config."""
        if not (folder / FILE).exists() or not any(
            map(Path.exists, (folder / "model.npz", folder / "tables"))
        ):
            return
        earlier = Origin(**json.loads((folder / FILE).read_bytes()))
        is_same = earlier.configs == self.configs or set(earlier.configs) & set(self.configs)
        is_demo = not earlier.configs and all(DEMO_FOLDER in Path(p).parts for p in earlier.data)
        if is_same or is_demo:
            return
        files = [(folder / config).resolve() for config in earlier.configs]
        if any(_names(file, folder.name) for file in files) or earlier.data != self.data:
            source = from_here(files[0]) if files else "the workflow's config.yaml"
            raise InputError(
                f"{folder} holds the results of the study '{folder.name}' in {source}, "
                "and this run would replace them with another config's. "
                f"Rename the study, or delete {folder} if you no longer need them."
            )

    def save(self, folder: Path) -> None:
        write_whole(folder / FILE, json.dumps(asdict(self)))


def _names(config: Path, study: str) -> bool:
    entry = re.compile(rf"\b(?i:name)\W+{re.escape(study)}(?![\w-])")
    return config.is_file() and bool(entry.search(config.read_text("utf-8", "replace")))
