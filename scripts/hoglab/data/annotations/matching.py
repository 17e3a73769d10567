"""Which record belongs to which photo.

Names match whatever their letter case, slashes or extension. Where several fit, the one that
shares the most folders with the photo's path wins, and a tie is an error.
"""

from collections import defaultdict
from pathlib import Path

from hoglab.data.annotations.records import Record
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.data.text import name_key
from hoglab.errors import InputError

Parts = tuple[str, ...]
Fit = tuple[int, int]
"""How many parts of the path agree, and whether the extension does."""


def match_records(paths: list[Path], folder: Path, records: list[Record]) -> dict[Path, int]:
    """For each photo that has a record, that record's index."""
    index = _NameIndex(records)
    root = _parts(str(folder.absolute()))
    claims: dict[int, list[tuple[Fit, Path]]] = defaultdict(list)
    for path in paths:
        fit, found = index.find(root, _parts(str(path.relative_to(folder))))
        if len(found) > 1:
            first, second = (records[number].name for number in found[:2])
            raise InputError(
                f"{path} fits both '{first}' and '{second}' in the annotations. "
                "Remove one, or give `images` the folder that holds both."
            )
        if found:
            claims[found[0]].append((fit, path))
    matched = {}
    for number, claimants in claims.items():
        (fit, path), *others = sorted(claimants, reverse=True)
        if others and others[0][0] == fit:
            raise InputError(
                f"'{records[number].name}' in the annotations fits both {path} and "
                f"{others[0][1]}. Rename one, or name its folder in the annotations."
            )
        matched[path] = number
    return matched


class _NameIndex:
    def __init__(self, records: list[Record]) -> None:
        self.whole: dict[Parts, list[int]] = defaultdict(list)
        self.endings: dict[Parts, list[int]] = defaultdict(list)
        for number, record in enumerate(records):
            parts = _parts(record.name)
            for spelling in {parts, _without_extension(parts)}:
                self.whole[spelling].append(number)
                for start in range(len(spelling)):
                    self.endings[spelling[start:]].append(number)

    def find(self, root: Parts, inside: Parts) -> tuple[Fit, list[int]]:
        for length in range(len(root + inside), 0, -1):
            ending = (root + inside)[-length:]
            for exact, spelling in ((1, ending), (0, _without_extension(ending))):
                # `a/1.jpg` is not the record of `b/1.jpg`, but `1.jpg` may be.
                longer = self.endings.get(spelling) if length >= len(inside) else None
                if found := self.whole.get(spelling) or longer:
                    return (length, exact), found
        return (0, 0), []


def _parts(name: str) -> Parts:
    plain = name_key(name).replace("\\", "/")
    return tuple(part for part in plain.split("/") if part not in ("", ".")) or ("",)


def _without_extension(parts: Parts) -> Parts:
    stem, dot, extension = parts[-1].rpartition(".")
    return (*parts[:-1], stem) if dot + extension in IMAGE_SUFFIXES else parts
