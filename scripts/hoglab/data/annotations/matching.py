"""Which photo a name in an annotation file, a table or a list stands for.

Names match whatever their letter case, slashes or extension. Where several fit, the one that
shares the most folders with the photo's path wins, and a tie is an error. Names that fit nothing
are tried again without the changes that labelling tools make to them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote

from hoglab.data.conventions import IMAGE_FOLDERS, LABEL_FOLDERS, split_role
from hoglab.data.files import IMAGE_SUFFIXES
from hoglab.data.text import name_key, read_lines
from hoglab.errors import InputError

Parts = tuple[str, ...]
Fit = tuple[int, int]
"""How many parts of the path agree, and whether the extension does."""

_UPLOAD_PREFIX = re.compile(r"^(\d+-)??(?!(19|20)\d\d[01]\d[0-3]\d)[0-9a-f]{8}(-|__)")
"""What Label Studio puts before an uploaded file's name. A date is not one."""
_PRESENCE_FLAG = re.compile(r"\s+(-1|0|1)$")
"""After each name in VOC's lists for one class."""


def match_names(paths: Sequence[Path], folder: Path, names: Sequence[str]) -> dict[Path, int]:
    """For each photo in `folder` that is named, the index of its name."""
    written = {index: _as_photo_path(_parts(name)) for index, name in enumerate(names)}
    matched = _match(paths, folder, names, written, _parts)
    taken = set(matched.values())
    rest = {
        index: _as_photo_path(_loose_parts(_as_before_upload(name)))
        for index, name in enumerate(names)
        if index not in taken
    }
    unmatched = [path for path in paths if path not in matched]
    matched |= _match(unmatched, folder, names, rest, _loose_parts)
    return _without_other_splits(matched, written)


def choose_photos(
    paths: list[Path], folder: Path, only: Sequence[Path]
) -> tuple[list[Path], list[tuple[str, str]]]:
    """Those in the subfolders, or named in the text files, of `only`; and the names not found."""
    subfolders = {source.absolute() for source in only if source.is_dir()}
    names = list(dict.fromkeys(name for file in only if not file.is_dir() for name in _list(file)))
    matched = match_names(paths, folder, names)
    parents = {path.parent for path in paths}
    inside = {at for at in parents if any(map(at.absolute().is_relative_to, subfolders))}
    chosen = [path for path in paths if path in matched or path.parent in inside]
    if not chosen:
        raise InputError(f"{only[0]} has none of the photos in {folder}. Check both paths.")
    absent = sorted(set(range(len(names))) - set(matched.values()))
    return chosen, [(names[index], f"listed, but not in {folder}") for index in absent]


def _list(file: Path) -> list[str]:
    names = [line for _, line in read_lines(file)]
    has_flags = all(map(_PRESENCE_FLAG.search, names))
    return [_PRESENCE_FLAG.sub("", name) for name in names] if has_flags else names


def _match(
    paths: Sequence[Path],
    folder: Path,
    names: Sequence[str],
    written: dict[int, Parts],
    split: Callable[[str], Parts],
) -> dict[Path, int]:
    if not written:
        return {}
    index, root = _NameIndex(written), split(str(folder.absolute()))
    claims: dict[int, list[tuple[Fit, Path]]] = defaultdict(list)
    for path in paths:
        fit, found = index.find(root, split(str(path.relative_to(folder))))
        if len(found) > 1:
            raise InputError(
                f"{path} fits both '{names[found[0]]}' and '{names[found[1]]}' in the annotations. "
                "Remove one, or give `images` the folder that holds both."
            )
        if found:
            claims[found[0]].append((fit, path))
    matched = {}
    for number, claimants in claims.items():
        (fit, path), *others = sorted(claimants, reverse=True)
        if others and others[0][0] == fit:
            raise InputError(
                f"'{names[number]}' in the annotations fits both {path} and "
                f"{others[0][1]}. Rename one, or name its folder in the annotations."
            )
        matched[path] = number
    return matched


def _without_other_splits(matched: dict[Path, int], written: dict[int, Parts]) -> dict[Path, int]:
    """Where names tell the splits apart, `valid/1.jpg` does not stand for `train/1.jpg`."""

    def split_of(parts: Parts) -> str | None:
        return next(filter(None, map(split_role, reversed(parts[-3:-1]))), None)

    splits = {
        path: (split_of(path.absolute().parts), split_of(written[number]))
        for path, number in matched.items()
    }
    told_apart = {own for own, named in splits.values() if own and own == named}
    return {
        path: matched[path]
        for path, (own, named) in splits.items()
        if own not in told_apart or named in (own, None)
    }


class _NameIndex:
    def __init__(self, written: dict[int, Parts]) -> None:
        self.whole: dict[Parts, list[int]] = defaultdict(list)
        self.endings: dict[Parts, list[int]] = defaultdict(list)
        for number, parts in written.items():
            for spelling in {parts, _without_extension(parts)}:
                self.whole[spelling].append(number)
                for start in range(len(spelling)):
                    self.endings[spelling[start:]].append(number)

    def find(self, root: Parts, inside: Parts) -> tuple[Fit, list[int]]:
        for length in range(len(root + inside), 0, -1):
            ending = (root + inside)[-length:]
            for exact, spelling in ((1, ending), (0, _without_extension(ending))):
                # `a/1.jpg` is not the name of `b/1.jpg`, but `1.jpg` may be.
                longer = self.endings.get(spelling) if length >= len(inside) else None
                if found := self.whole.get(spelling) or longer:
                    return (length, exact), found
        return (0, 0), []


def _parts(name: str) -> Parts:
    parts = [part for part in name_key(name).replace("\\", "/").split("/") if part.strip(".")]
    return tuple(parts) or ("",)


def _as_photo_path(parts: Parts) -> Parts:
    """`train/labels/1` is about `train/images/1.jpg`."""
    *folders, name = parts
    return (*(IMAGE_FOLDERS[0] if part in LABEL_FOLDERS else part for part in folders), name)


def _loose_parts(name: str) -> Parts:
    """Uploading replaces spaces and drops brackets, and a spreadsheet drops leading zeros."""
    *folders, file = _parts(name)
    file = re.sub(r"[^-\w.]", "", file.replace(" ", "_"))
    folders = [IMAGE_FOLDERS[0] if part in IMAGE_FOLDERS else part for part in folders]
    return (*folders, re.sub(r"^0+(?=\d+$|\d+\.)", "", file))


def _as_before_upload(name: str) -> str:
    """From an address such as `/data/local-files/?d=caf%C3%A9.jpg` or `1/3f9c01ab-a.jpg?key=1`."""
    *folders, file = _parts(unquote(name.replace("?d=", "/").partition("?")[0]))
    return "/".join([*folders, _UPLOAD_PREFIX.sub("", file)])


def _without_extension(parts: Parts) -> Parts:
    stem, dot, extension = parts[-1].rpartition(".")
    return (*parts[:-1], stem) if dot + extension in IMAGE_SUFFIXES else parts
