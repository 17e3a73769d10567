"""The one migration: a tree of format 1, as hoglab 0.1.0 saved it, rewritten as today's.

Format 1 left constants in the code. Their released values are written out here, and never change.
"""

from collections.abc import Callable
from typing import Any

from hoglab.saving.tree import Saved, replace_components

Upgrade = Callable[[Saved], None]

UPGRADES: list[tuple[tuple[str, ...], Upgrade]] = []


def migrate(tree: Any) -> Any:
    return replace_components(tree, _upgraded)


def _upgraded(saved: Saved) -> Saved:
    for upgrade in [upgrade for names, upgrade in UPGRADES if saved.name in names]:
        upgrade(saved)
    return saved


def upgrades(*names: str) -> Callable[[Upgrade], None]:
    """Register a function that edits components of these format 1 names, after their parts."""
    return lambda upgrade: UPGRADES.append((names, upgrade))


# Features


@upgrades("features/hog")
def _hog(saved: Saved) -> None:
    saved.values |= {"noise": 1.0}


# Classifiers


# The detector, its window, and the hog and antifaces scorers


# The channels scorer
