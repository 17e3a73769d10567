"""Which classes the annotations have, and which of them were asked for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hoglab.data.annotations.records import Annotations, Mark
from hoglab.data.files import natural_key
from hoglab.data.photos import ANY_CLASS, UNNAMED_CLASS
from hoglab.data.text import name_key
from hoglab.errors import InputError, nearest_hint


@dataclass
class ClassChoice:
    names: list[str]
    label_of: dict[str, int]
    """By `name_key`, where "" stands for a box without a class."""

    def label(self, mark: Mark) -> int | None:
        """None for a box of a class that was not asked for."""
        if not mark.label and (mark.is_difficult or mark.is_crowd):
            return ANY_CLASS
        return self.label_of.get(name_key(mark.label or ""))


def choose_classes(annotations: Annotations, wanted: Sequence[str], boxes: Path) -> ClassChoice:
    """Those wanted, as the annotations spell them; by default all that have a box."""
    used = _used_classes(annotations)
    known = {name_key(name): name for name in annotations.classes} | used
    classless = [
        record.name
        for record in annotations.records
        for mark in record.marks
        if not (mark.label or mark.is_difficult or mark.is_crowd)
    ]
    if classless and len(used) > 1:
        raise InputError(f"{boxes}: a box of '{classless[0]}' has no class. Give it one.")
    if classless and not used and len(wanted) > 1:
        raise InputError(
            f"{boxes} names no classes, so {' and '.join(wanted)} cannot be told apart. "
            "Export the labels with their classes."
        )
    if not used or (len(used) == 1 and list(wanted) == [UNNAMED_CLASS]):
        return ClassChoice(list(wanted) or [UNNAMED_CLASS], dict.fromkeys(["", *used], 0))
    for name in wanted:
        if name_key(name) not in known:
            raise InputError(f"{boxes} has no class '{name}'. {nearest_hint(name, used.values())}")
    keys = list(dict.fromkeys(map(name_key, wanted))) or list(used)
    label_of = {key: label for label, key in enumerate(keys)}
    if classless and (only_class := next(iter(used))) in label_of:
        label_of[""] = label_of[only_class]
    return ClassChoice([known[key] for key in keys], label_of)


def _used_classes(annotations: Annotations) -> dict[str, str]:
    """Names by `name_key`: in the order of the file's own list, or else in natural order."""
    labels = {mark.label for record in annotations.records for mark in record.marks if mark.label}
    listed = [name for name in annotations.classes if name in labels]
    used: dict[str, str] = {}
    for name in (*listed, *sorted(labels, key=natural_key)):
        used.setdefault(name_key(name), name.strip())
    return used
