"""The `deep` extra, which training on a pretrained backbone needs."""

from importlib.util import find_spec

from hoglab.errors import InputError

MODULES = ("torch", "timm")


def has_extra() -> bool:
    return all(map(find_spec, MODULES))


def require_extra(needed_by: str) -> None:
    if not has_extra():
        raise InputError(
            f"{needed_by} needs PyTorch and timm. Install them from hoglab's folder with: "
            'pip install ".[deep]"'
        )
