"""The checks of a study's data, and the record of what went where and what was left out."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeVar

from hoglab.arrays import Array, Image
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.data.images import read_image
from hoglab.data.inspection import inspect_each
from hoglab.data.pixel_range import PixelRange, as_range, shared_range
from hoglab.data.text import name_key
from hoglab.datasets.duplicates import COPY_OVERLAP, Signature, load_signatures, save_signatures
from hoglab.datasets.feedback import crop_origins
from hoglab.datasets.groups import assign_groups, by_group, find_copies
from hoglab.datasets.items import Item
from hoglab.datasets.splits import GAP, split
from hoglab.errors import InputError

Kept = TypeVar("Kept")
LeftOut = list[tuple[str, str]]
"""A file and a reason, for each file or box that is not used."""

_PASSED_OVER = ("not in the ", "annotated, but not in ", "listed, but not in ")
"""How the reasons begin that one set gives for another's files, if they share a folder or table."""


@dataclass
class Audit:
    """The training job starts one. The test job continues it, so training never sees test data."""

    near_duplicates: float | None
    """As in the config. None means that only identical images count as copies."""
    seed: int = 0
    items: list[Item] = field(default_factory=list)
    """All that is in use."""
    left_out: LeftOut = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the reader of the report should know about the data."""
    pixel_range: PixelRange | None = None
    """For deep images, once the training set is known."""

    @classmethod
    def without_training(cls, near_duplicates: float | None) -> Self:
        note = "The model was trained elsewhere, so nothing was checked against its training data."
        return cls(near_duplicates, notes=[note])

    def inspect(
        self, names: Mapping[Path, str], keep: Callable[[Path, Image], Kept]
    ) -> Iterator[tuple[Item, Kept]]:
        """Decode each named file once. Gives its item, and what `keep` makes of its pixels."""

        def sign_and_keep(path: Path, image: Image) -> tuple[Signature | None, Kept]:
            # In its own range, so that what is a copy does not depend on the split.
            signature = Signature.of(image, path) if self.near_duplicates else None
            shown = read_image(path, self.pixel_range) if self.pixel_range else image
            return signature, keep(path, shown)

        for facts, (signature, kept) in inspect_each(list(names), sign_and_keep):
            looks = facts.size, facts.colour, facts.thumbnail, signature, facts.extent
            yield Item(str(facts.path), names[facts.path], facts.digest, *looks), kept

    def choose_pixel_range(self, training: Iterable[Item]) -> None:
        self.pixel_range = shared_range(item.extent for item in training)

    def leave_out(self, source: str | Path, reason: str) -> None:
        self.left_out.append((str(source), reason))

    def group(self, items: Sequence[Item]) -> None:
        assign_groups(items, self.near_duplicates)

    def split(self, items: Sequence[Item], shares: Sequence[float], purpose: str) -> Array:
        """The part of each of these grouped items. Splits of different `purpose` are unrelated."""
        parts = split(items, shares, f"{self.seed} {purpose}", bool(self.near_duplicates))
        for item, part in zip(items, parts, strict=True):
            if part == GAP:
                self.leave_out(item.source, "a frame in the gap where its clip is cut")
        return parts

    def hold_out(
        self, items: Sequence[Item], share: float, name: str
    ) -> tuple[list[Item], list[Item]]:
        """The items that stay, and those that are now the set of this name."""
        parts = list(zip(items, self.split(items, [1 - share, share], name), strict=True))
        kept, held = ([item for item, part in parts if part == side] for side in (0, 1))
        self.assign(held, name)
        return kept, held

    def assign(self, items: Sequence[Item], name: str) -> None:
        for item in items:
            item.split, item.group = name, item.group or item.source
        self.items += items

    def admit(self, items: Sequence[Item], earlier: Sequence[Item], name: str) -> list[Item]:
        """Take in a given validation or test set, less what the `earlier` items already show."""
        copies = find_copies(items, earlier, bool(self.near_duplicates), COPY_OVERLAP)
        reasons = {
            item: f"a copy of a sample in {original.split}: {original.source}"
            for item, original in copies.items()
        }
        crops = [item for item in earlier if item.is_crop]
        for crop, photo in self.trace(crops, [item for item in items if item not in reasons]):
            reasons[photo] = f"a crop in {crop.split} was cut from it: {crop.source}"
        self.left_out += [(item.source, reason) for item, reason in reasons.items()]
        if len(reasons) == len(items):
            raise InputError(
                f"{name}: this set would measure nothing, as it holds only copies of what models "
                f"learn from or are chosen by. For one, {items[0].source}: {reasons[items[0]]}. "
                "Point it at other data, or remove it to have a share of `train` set aside."
            )
        admitted = [item for item in items if item not in reasons]
        self.group(admitted)
        self.assign(admitted, name)
        return admitted

    def trace(self, crops: Sequence[Item], photos: Sequence[Item]) -> list[tuple[Item, Item]]:
        """Pairs of a crop and a photo that it was cut from."""
        return crop_origins(crops, photos, bool(self.near_duplicates))

    def unused(self) -> LeftOut:
        """What was left out, apart from the files that one set passed over and another has."""
        passed_over = {file: why for file, why in self.left_out if why.startswith(_PASSED_OVER)}
        others = dict.fromkeys(one for one in self.left_out if not one[1].startswith(_PASSED_OVER))
        read = {item.source for item in self.items} | {file for file, _ in others}
        stems = set(map(_stem, read))
        return list(others) + [
            (file, why)
            for file, why in passed_over.items()
            if (file not in read if why.startswith("not in") else _stem(file) not in stems)
        ]

    def save(self, folder: Path, with_signatures: bool = True) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        signatures = [item.signature for item in self.items if item.signature and with_signatures]
        save_signatures(signatures, folder / "signatures.npz")
        items: list[dict] = [
            vars(item)
            | {"thumbnail": None, "boxes": []}
            | {"signature": with_signatures and bool(item.signature)}
            for item in self.items
        ]
        (folder / "audit.json").write_text(json.dumps(vars(self) | {"items": items}))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        saved = json.loads((Path(folder) / "audit.json").read_text())
        signatures = iter(load_signatures(Path(folder) / "signatures.npz"))
        saved["items"] = [
            Item(**fields | {"signature": next(signatures) if fields["signature"] else None})
            for fields in saved["items"]
        ]
        saved["pixel_range"] = as_range(saved["pixel_range"])
        return cls(**saved | {"left_out": list(map(tuple, saved["left_out"]))})


def explain_groups(items: Iterable[Item]) -> str:
    """For an error: why these items are fewer than they look. Empty if none are grouped."""
    groups = by_group(items)
    if len(largest := max(groups, key=len, default=[])) < 2:
        return ""
    if largest[0].given_group:
        tie, remedy = f"in the group '{largest[0].group}'", "Add other groups."
    else:
        tie = f"copies or frames of one clip, such as {largest[0].source} and {largest[1].source}"
        remedy = "Add other scenes; or, if these really are unrelated, set `near_duplicates: null`."
    return (
        f" No split may cut a group, and {sum(map(len, groups))} samples form only {len(groups)}: "
        f"{len(largest)} are {tie}. {remedy}"
    )


def _stem(file: str) -> str:
    name = name_key(file).replace("\\", "/").rpartition("/")[2]
    return name.rpartition(".")[0] if name.endswith(tuple(IMAGE_SUFFIXES)) else name
