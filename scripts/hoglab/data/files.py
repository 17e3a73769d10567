"""Finding a user's files. The Snakefile uses this module, so it imports nothing heavy."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from hoglab.errors import InputError

IMAGE_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".avif"}
    | {".pgm", ".ppm", ".pbm", ".pnm", ".jp2"}
    # Not readable, but listed, so that a phone's photos are refused by name and not overlooked.
    | {".heic", ".heif"}
)
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mts", ".3gp"}
    | {".m2ts", ".ts"}
)

_JUNK = frozenset({"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"})
_DIGITS = re.compile(r"(\d+)")


def natural_key(name: str | Path) -> tuple[list[str | int], str]:
    """A sort key that puts `frame2` before `frame10`, whatever the letter case."""
    parts: list = _DIGITS.split(str(name).casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, str(name)


def is_junk(name: str) -> bool:
    """Whether a file or folder is hidden, or was left by an operating system or an editor."""
    return name.startswith((".", "~$")) or name.lower() in _JUNK


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def from_here(path: str | Path, here: str | Path = ".") -> str:
    """Relative to a folder, or absolute if it is on another Windows drive."""
    try:
        return os.path.relpath(path, here).replace(os.sep, "/")
    except ValueError:
        return os.fspath(path).replace(os.sep, "/")


def list_images(folder: str | Path) -> list[Path]:
    return list_files(folder, IMAGE_SUFFIXES)


def list_files(folder: str | Path, suffixes: Collection[str]) -> list[Path]:
    """The files of these types at any depth, in natural order, without junk."""
    if not Path(folder).is_dir():
        raise InputError(f"{folder} is not a folder. Check the path.")
    return list(_walk(Path(folder), tuple(suffixes), ancestors=frozenset()))


def _walk(folder: Path, suffixes: tuple[str, ...], ancestors: frozenset[Path]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:  # A link that leads back up would never end.
        return
    with os.scandir(folder) as scan:
        entries = sorted(scan, key=lambda entry: natural_key(entry.name))
    for entry in entries:
        if is_junk(entry.name):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, suffixes, ancestors | {real})
        elif entry.name.lower().endswith(suffixes):
            yield folder / entry.name


@contextmanager
def whole_or_absent(path: Path) -> Iterator[Path]:
    """A hidden file to write, which takes the name `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.partial{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, text: str) -> None:
    with whole_or_absent(path) as partial:
        partial.write_text(text, encoding="utf-8")
