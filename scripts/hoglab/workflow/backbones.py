"""The pretrained backbones that a config names."""

import re
from collections.abc import Iterable
from pathlib import Path

from hoglab.component import Component
from hoglab.deep.backbones import backbone_names
from hoglab.deep.extra import require_extra
from hoglab.workflow.config.paths import Places
from hoglab.workflow.digests import digest


class Backbones:
    """Each goes by a key that suits a folder's name, and is fetched once for all studies."""

    def __init__(self, components: Iterable[Component], places: Places) -> None:
        self.places = places
        self.users = {name: each for each in components for name in backbone_names(each)}
        self.names = {_key(name): name for name in self.users}

    def require_extra(self) -> None:
        for component in self.users.values():
            require_extra(f"`{component.spec()['kind']}`")

    def keys_of(self, component: Component) -> list[str]:
        return list(map(_key, backbone_names(component)))

    def folders(self, key: str) -> list[str]:
        """The user's own folder of this backbone, if there is one."""
        folder = self.places.data_dir / Path(self.names[key]).expanduser()
        return [folder.as_posix()] if folder.is_dir() else []

    def source(self, key: str) -> str:
        """That folder, or else the name on the hub."""
        return [*self.folders(key), self.names[key]][0]


def _key(name: str) -> str:
    readable = re.sub(r"[^\w.-]", "_", Path(name).name, flags=re.ASCII)
    return f"{readable}-{digest(name)[:6]}"
