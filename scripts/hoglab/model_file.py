"""Models on disk: arrays plus JSON in one `.npz`. Nothing is pickled, so loading runs no code."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Annotated, Any

import numpy as np
from annotated_types import MinLen

from hoglab.component import Component, require
from hoglab.errors import SIGNS_OF_DAMAGE, InputError
from hoglab.saving import format_1
from hoglab.saving.checks import conformed, restore
from hoglab.saving.tree import pack, replace_components, unpack

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 4 * 2**30
SHIPPED_FOLDER = Path(__file__).parent / "models"
SHIPPED = ("pedestrian", "face")


def save(model: Component | Sequence[Component], path: str | Path, compress: bool = False) -> None:
    arrays: dict[str, Any] = {}
    metadata = {"format": "hoglab", "version": FORMAT_VERSION, "model": pack(model, arrays)}
    write = np.savez_compressed if compress else np.savez
    with Path(path).open("wb") as file:
        write(file, metadata=np.frombuffer(json.dumps(metadata).encode(), np.uint8), **arrays)


def load(model: str | Path) -> Any:
    """Open a saved model by its path, or a shipped one by name: `pedestrian` or `face`."""
    path = SHIPPED_FOLDER / f"{model}.npz" if model in SHIPPED else Path(model)
    if not path.is_file():
        raise InputError(
            f"{model}: no such model. Give a study's model.npz, or one of: {', '.join(SHIPPED)}."
        )
    try:
        return _read(path)
    except InputError as error:
        raise InputError(f"{path} cannot be opened: {error}") from None
    except (zipfile.BadZipFile, TokenError, *SIGNS_OF_DAMAGE) as error:
        raise InputError(
            f"{path} is damaged or is not a hoglab model ({_cause(error)}). "
            "Copy it again, or rebuild it with the workflow."
        ) from error


def _read(path: Path) -> Component | list[Component]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB. "
                "Train a smaller model."
            )
    with np.load(path, allow_pickle=False) as arrays:
        metadata = json.loads(arrays["metadata"].tobytes())
        require(metadata["format"] == "hoglab", "hoglab's format")
        if metadata["version"] > FORMAT_VERSION:
            raise InputError(
                f"it has model format {metadata['version']}, and this hoglab reads up to "
                f"{FORMAT_VERSION}. Upgrade hoglab."
            )
        tree = unpack(metadata["model"], arrays)
    if metadata["version"] != FORMAT_VERSION:
        require(metadata["version"] == 1, "a known format")
        tree = format_1.migrate(tree)
    model = replace_components(tree, restore)
    return conformed(model, Component | Annotated[list[Component], MinLen(1)])


def _cause(error: Exception) -> str:
    return str(error) if type(error) is ValueError else repr(error)
