"""Models on disk: arrays plus JSON in one `.npz`. Nothing is pickled, so loading runs no code."""

import json
import zipfile
from collections.abc import Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from hoglab.arrays import Array
from hoglab.component import FAMILIES, Component, find_class
from hoglab.errors import SIGNS_OF_DAMAGE, InputError

FORMAT_VERSION = 1
MAX_UNPACKED_BYTES = 4 * 2**30
SHIPPED_FOLDER = Path(__file__).parent / "models"
SHIPPED = ("pedestrian", "face")


def save(model: Component | Sequence[Component], path: str | Path, compress: bool = False) -> None:
    arrays: dict[str, Any] = {}
    metadata = {"format": "hoglab", "version": FORMAT_VERSION, "model": _pack(model, arrays)}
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
    except InputError:
        raise
    except (zipfile.BadZipFile, TokenError, *SIGNS_OF_DAMAGE) as error:
        raise InputError(
            f"{path} is damaged or is not a hoglab model ({error!r}). "
            "Copy it again, or rebuild it with the workflow."
        ) from error


def _read(path: Path) -> Component | list[Component]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB. "
                "Train a smaller model."
            )
    with np.load(path, allow_pickle=False) as arrays:
        metadata = json.loads(arrays["metadata"].tobytes())
        if metadata["format"] != "hoglab":
            raise ValueError("another format")
        if metadata["version"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has model format {metadata['version']}, and this hoglab reads up to "
                f"{FORMAT_VERSION}. Upgrade hoglab."
            )
        model = _unpack(metadata["model"], arrays)
    if not isinstance(model, Component | list):
        raise ValueError("no model inside")
    return model


def _pack(value: Any, arrays: dict[str, Array]) -> Any:
    """JSON for a value. Its arrays are moved to `arrays`."""
    if isinstance(value, Component):
        return {
            "component": value.family_and_kind(),
            "settings": {name: _pack(item, arrays) for name, item in value.settings().items()},
            "fitted": {name: _pack(item, arrays) for name, item in value.fitted_state().items()},
        }
    if isinstance(value, np.ndarray):
        name = f"array{len(arrays)}"
        arrays[name] = value
        return {"array": name}
    if isinstance(value, dict):
        return {"mapping": {name: _pack(item, arrays) for name, item in value.items()}}
    if isinstance(value, tuple):
        return {"tuple": [_pack(item, arrays) for item in value]}
    if isinstance(value, list):
        return [_pack(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, arrays: Any) -> Any:
    match value:
        case {"component": [family, kind], "settings": settings, "fitted": fitted}:
            if family not in FAMILIES or not all(name.rstrip("_") + "_" == name for name in fitted):
                raise ValueError(f"unknown component {family}/{kind}")
            component = find_class(family, kind)(**_unpack({"mapping": settings}, arrays))
            vars(component).update(_unpack({"mapping": fitted}, arrays))
            return component
        case {"array": name}:
            return arrays[name]
        case {"mapping": items}:
            return {name: _unpack(item, arrays) for name, item in items.items()}
        case {"tuple": items}:
            return tuple(_unpack(items, arrays))
        case list():
            return [_unpack(item, arrays) for item in value]
    return value
