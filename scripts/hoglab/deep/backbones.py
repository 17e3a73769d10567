"""Pretrained timm models, from the Hugging Face hub or from a folder, and where each came from."""

import hashlib
import json
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

from hoglab.component import Component, setting_types
from hoglab.deep.extra import require_extra
from hoglab.errors import SIGNS_OF_DAMAGE, InputError

BackboneName = Annotated[str, "backbone"]
"""For a setting: a folder, or a hub name such as `timm/resnet18.a1_in1k`, with any `@revision`.

The workflow fetches the backbone of every setting of this type.
"""

CONFIG, WEIGHTS, CARD, ORIGIN = "config.json", "model.safetensors", "README.md", "origin.json"
_HUB_NAME = re.compile(r"(?P<owner>\w[\w.-]*/)?(?P<model>\w[\w.-]*)(@(?P<revision>\S+))?")
_LICENCE = re.compile(r"^license: *(\S.*?)\s*$", re.MULTILINE)


class Origin(NamedTuple):
    """What a model records of its backbone."""

    name: str
    revision: str
    """The hub's commit, or the SHA-256 of a folder's weights."""
    licence: str


@dataclass(frozen=True)
class Backbone:
    folder: Path
    origin: Origin

    @classmethod
    def find(cls, name: str | Path) -> "Backbone":
        """In the folder of this name, or else on the hub, which keeps a copy in its cache."""
        require_extra(f"The backbone {name}")
        folder = Path(name).expanduser()
        return _in_folder(folder) if folder.is_dir() else _on_hub(str(name))

    def save(self, folder: Path) -> None:
        """As a folder in which `find` gives the same backbone, with the same origin."""
        folder.mkdir(parents=True, exist_ok=True)
        for file in CONFIG, WEIGHTS:
            shutil.copyfile(self.folder / file, folder / file)
        (folder / ORIGIN).write_text(json.dumps(self.origin._asdict()))

    def build(self, **options: Any) -> Any:
        """The PyTorch module, in evaluation mode. `options` are those of `timm.create_model`."""
        import timm
        from safetensors import SafetensorError

        try:
            return timm.create_model(f"local-dir:{self.folder}", pretrained=True, **options).eval()
        except (SafetensorError, AssertionError, *SIGNS_OF_DAMAGE) as error:
            raise InputError(
                f"timm cannot use the backbone {self.origin.name} ({error!r}). "
                "Name a model that timm lists, and check that its files are whole."
            ) from error


def backbone_names(component: Component) -> list[str]:
    """Those in its settings, and in the settings of its parts."""
    names = []
    for setting, annotation in setting_types(type(component)).items():
        value = getattr(component, setting)
        if get_args(annotation) == get_args(BackboneName):
            names.append(value)
        for part in value if isinstance(value, list | tuple) else [value]:
            names += backbone_names(part) if isinstance(part, Component) else []
    return names


def _in_folder(folder: Path) -> Backbone:
    for file in CONFIG, WEIGHTS:
        if not (folder / file).is_file():
            raise InputError(
                f"{folder} has no {file}. A backbone's folder holds a timm model's {CONFIG} and "
                f"{WEIGHTS}. Other formats of weights are not read, since they can run code."
            )
    if (folder / ORIGIN).is_file():
        return Backbone(folder, Origin(**json.loads((folder / ORIGIN).read_bytes())))
    with (folder / WEIGHTS).open("rb") as weights:
        revision = f"sha256:{hashlib.file_digest(weights, 'sha256').hexdigest()}"
    return Backbone(folder, Origin(folder.resolve().name, revision, _licence(folder)))


def _on_hub(name: str) -> Backbone:
    from huggingface_hub import errors, hf_hub_download, hf_hub_url

    if not (parts := _HUB_NAME.fullmatch(name)):
        raise InputError(f"The backbone {name} is neither a folder nor a name on the hub.")
    repository, revision = (parts["owner"] or "timm/") + parts["model"], parts["revision"]
    try:
        # The cache names a folder by its commit, which keeps the other files to the same one.
        folder = Path(hf_hub_download(repository, CONFIG, revision=revision)).parent
        hf_hub_download(repository, WEIGHTS, revision=folder.name)
    except (OSError, errors.EntryNotFoundError) as error:
        address = hf_hub_url(repository, WEIGHTS, revision=revision)
        raise InputError(
            f"The backbone {name} is not a folder, and could not be fetched from the hub "
            f"({type(error).__name__}). Check its name. If this computer is offline, download "
            f"{address}, and the {CONFIG} and {CARD} beside it, on another one. Put them in a "
            f"folder named {name} in data_dir, which is the working directory unless it is set."
        ) from error
    with suppress(OSError, errors.EntryNotFoundError):  # Only the licence is read from it.
        hf_hub_download(repository, CARD, revision=folder.name)
    return Backbone(folder, Origin(repository, folder.name, _licence(folder)))


def _licence(folder: Path) -> str:
    card = folder / CARD
    stated = card.is_file() and _LICENCE.search(card.read_text("utf-8", errors="replace"))
    return stated[1] if stated else "not stated"
