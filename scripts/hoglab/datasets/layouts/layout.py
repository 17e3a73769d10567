"""What a layout gives: named sources, of the form that a config's `train` and `test` have."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from hoglab.data.conventions import Role
from hoglab.errors import InputError


@dataclass(frozen=True)
class Source:
    images: Path
    boxes: Path | None = None
    labels: Path | None = None
    """A table of each image's class. With neither this nor `boxes`, folders are classes."""
    only: tuple[Path, ...] = ()
    """Subfolders, or files that name photos, where the split is a part of `images`."""
    unlisted: Literal["skip", "empty"] = "skip"
    name: str = "train"
    """The data set's own name for the split."""

    @property
    def task(self) -> Literal["classify", "detect"]:
        return "detect" if self.boxes else "classify"

    def settings(self) -> dict[str, Any]:
        """As they would be written in a config."""
        paths = {"images": self.images, "boxes": self.boxes, "labels": self.labels}
        settings: dict[str, Any] = {key: str(path) for key, path in paths.items() if path}
        if self.only:
            settings["only"] = list(map(str, self.only))
        return settings | ({"unlisted": self.unlisted} if self.unlisted != "skip" else {})


@dataclass
class Layout:
    description: str
    train: Source
    validation: Source | None = None
    tests: list[Source] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Sentences about what was passed over."""

    @property
    def task(self) -> Literal["classify", "detect"]:
        return self.train.task

    def sources(self) -> list[Source]:
        return [source for source in (self.train, self.validation, *self.tests) if source]


def from_splits(
    description: str, splits: Iterable[tuple[Role, Source]], place: Path, notes: Iterable[str] = ()
) -> Layout:
    """Of several validation sets, the first validates and the others test."""
    by_role: dict[Role, list[Source]] = {"train": [], "validation": [], "test": []}
    for role, source in splits:
        by_role[role].append(source)
    trains, validations, tests = by_role.values()
    with_validation = [one for one in trains if re.search("train.?val", one.name.lower())]
    if 0 < len(with_validation) < len(trains):
        alone = [one for one in trains if one not in with_validation]
        trains = alone if validations else with_validation
    elif with_validation:  # It holds the validation photos too.
        validations = []
    if len(trains) != 1:
        found = ", ".join(source.name for source in trains or validations + tests)
        fault = "several training sets" if trains else "no labelled training set, only"
        raise InputError(f"{place} has {fault}: {found}. Give `train` in place of `dataset`.")
    validation = validations[0] if validations else None
    return Layout(description, trains[0], validation, tests + validations[1:], list(notes))


def unlabelled(place: Path) -> str:
    return f"{place} has no labels, so it is not used."
