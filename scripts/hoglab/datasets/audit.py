"""The checks of a study's data, and the record of what went where and what was left out."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from hoglab.arrays import Image
from hoglab.data.inspection import inspect_each
from hoglab.datasets.groups import assign_groups, find_copies
from hoglab.datasets.items import Item
from hoglab.errors import InputError

Kept = TypeVar("Kept")
LeftOut = list[tuple[str, str]]
"""A file and a reason, for each file or box that is not used."""


@dataclass
class Audit:
    """The training job starts one. The test job continues it, so training never sees test data."""

    near_duplicates: float | None
    """As in the config. None means that only identical images count as copies."""
    items: list[Item] = field(default_factory=list)
    """All that is in use."""
    left_out: LeftOut = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader of the report should know about the splits."""

    def inspect(
        self, names: Mapping[Path, str], keep: Callable[[Path, Image], Kept]
    ) -> Iterator[tuple[Item, Kept]]:
        """Decode each named file once. Gives its item, and what `keep` makes of its pixels."""
        for facts, kept in inspect_each(list(names), keep):
            item = Item(str(facts.path), names[facts.path], facts.digest)
            item.size, item.colour, item.thumbnail = facts.size, facts.colour, facts.thumbnail
            yield item, kept

    def leave_out(self, source: str | Path, reason: str) -> None:
        self.left_out.append((str(source), reason))

    def assign(self, items: Sequence[Item], split: str) -> None:
        for item in items:
            item.split, item.group = split, item.group or item.source
        self.items += items

    def admit(self, items: Sequence[Item], earlier: Sequence[Item], split: str) -> list[Item]:
        """Take in a given validation or test set, less its copies of `earlier` items."""
        originals = find_copies(items, earlier)
        for item, original in originals.items():
            self.leave_out(
                item.source, f"a copy of a sample in {original.split}: {original.source}"
            )
        if len(originals) == len(items):
            item, original = next(iter(originals.items()))
            raise InputError(
                f"{split}: every sample is a copy of one in {original.split}, as {item.source} is "
                f"of {original.source}, so it would measure nothing. Point it at other data, or "
                "remove it to have a share of the training data set aside."
            )
        admitted = [item for item in items if item not in originals]
        assign_groups(admitted, self.near_duplicates)
        self.assign(admitted, split)
        return admitted

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        items = [vars(item) | {"thumbnail": None} for item in self.items]
        (folder / "audit.json").write_text(json.dumps(vars(self) | {"items": items}))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        saved = json.loads((Path(folder) / "audit.json").read_text())
        saved["items"] = [Item(**fields) for fields in saved["items"]]
        saved["left_out"] = list(map(tuple, saved["left_out"]))
        return cls(**saved)
