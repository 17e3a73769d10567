"""Which items must stay together."""

from collections.abc import Sequence

import numpy as np

from hoglab.datasets.items import Item
from hoglab.datasets.splits import join_groups, look_alikes, thumbnail


def find_copies(items: Sequence[Item], earlier: Sequence[Item]) -> dict[Item, Item]:
    """For each item that is a copy of an earlier one, that one."""
    by_digest = {item.digest: item for item in earlier}
    return {item: by_digest[item.digest] for item in items if item.digest in by_digest}


def assign_groups(items: Sequence[Item], near_duplicates: float | None) -> None:
    """Set each item's `group`."""
    groupings = [
        np.array([item.digest for item in items]),
        np.array([item.clip or item.digest for item in items]),
        np.array([item.given_group or item.digest for item in items]),
    ]
    if near_duplicates and items[0].thumbnail is not None and not items[0].has_boxes:
        thumbnails = np.array([thumbnail(item.thumbnail) for item in items])  # type: ignore[arg-type]
        labels = np.unique([item.classes[0] for item in items], return_inverse=True)[1]
        alike = np.empty(len(items), int)
        for label in np.unique(labels):
            own = labels == label
            alike[own] = label * len(items) + look_alikes(thumbnails[own], near_duplicates)
        groupings.append(alike)
    names: dict[int, str] = {}
    for item, group in zip(items, join_groups(*groupings), strict=True):
        item.group = names.setdefault(group, item.given_group or item.source)
