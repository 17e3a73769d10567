"""Fetching a public set: only its data, counted, and in place either whole or not at all."""

import os
import shutil
import sys
import tarfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

import pooch
from requests import RequestException
from tqdm import tqdm

from hoglab.data.files import is_junk
from hoglab.data.public_sets import Part, PublicSet
from hoglab.errors import InputError

HOST = "https://github.com"
RETRIES = 3
TIMEOUT_SECONDS = 30
MAX_DOWNLOAD_BYTES = 4 * 2**30
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_MEMBERS = 200_000

_FAILURES = (RequestException, tarfile.TarError, zlib.error, EOFError, OverflowError, InputError)

Member = tuple[PurePosixPath, IO[bytes]]
"""A file's path in the repository, and its content."""


def download_set(public_set: PublicSet, folder: Path) -> None:
    """Fill `folder`, which must be missing or empty. HOGLAB_MIRROR replaces the host."""
    print(f"Downloading into {folder}.\n{credit(public_set)}", file=sys.stderr)
    repository = f"{os.environ.get('HOGLAB_MIRROR', HOST).rstrip('/')}/{public_set.repository}"
    folder = folder.resolve()
    with suppress(FileNotFoundError):
        folder.rmdir()
    # Beside the folder, so that the last step is a rename.
    beside = folder.parent
    beside.mkdir(parents=True, exist_ok=True)
    for left_by_killed_run in beside.glob(f".{folder.name}-*.partial"):
        shutil.rmtree(left_by_killed_run)
    with TemporaryDirectory(prefix=f".{folder.name}-", suffix=".partial", dir=beside) as scratch:
        staged = Path(scratch, "data")
        members = _single_files if public_set.single_files else _archive_members
        try:
            _keep_parts(members(public_set, repository, Path(scratch)), public_set.parts, staged)
        except _FAILURES as error:
            raise InputError(
                f"The download from {repository} failed: {error}\n"
                f"Run again, or fetch the files yourself. {instructions(public_set, folder)}"
            ) from error
        (staged / "SOURCE.txt").write_text(credit(public_set), encoding="utf-8")
        staged.rename(folder)


def credit(public_set: PublicSet) -> str:
    return f"{public_set.makers}.\n{public_set.terms}\nFrom {_page(public_set)}\n"


def instructions(public_set: PublicSet, folder: Path) -> str:
    lines = [
        f"  {part.source} -> {folder / part.target}"
        + (f" ({part.count:,} files)" if part.suffixes else "")
        for part in public_set.parts
    ]
    return "\n".join([f"From {_page(public_set)}, copy:", *lines])


def _page(public_set: PublicSet) -> str:
    return f"{HOST}/{public_set.repository}/tree/{public_set.commit}"


class _LimitedBar(tqdm):
    """Shows a download's progress, and ends one that grows past the limit."""

    def __bool__(self) -> bool:
        return True  # tqdm's is false while the size is unknown, and pooch then leaves it alone.

    def update(self, size: int = 1) -> None:
        if max(self.n + size, self.total or 0) > MAX_DOWNLOAD_BYTES:
            # Not an InputError, which pooch would retry like any ValueError.
            raise OverflowError(f"it is over the limit of {MAX_DOWNLOAD_BYTES >> 30} GiB.")
        super().update(size)


def _fetch(address: str, path: Path, quiet: bool = False) -> Path:
    # No hash is checked, because GitHub does not promise the same archive bytes twice.
    pooch.get_logger().setLevel("WARNING")
    files = pooch.Pooch(path.parent, "", {path.name: None}, {path.name: address}, RETRIES)
    interval = 0.5 if sys.stderr.isatty() else 15

    def attempt(url: str, file: str, owner: pooch.Pooch) -> None:
        with _LimitedBar(unit="B", unit_scale=True, mininterval=interval, delay=60 * quiet) as bar:
            pooch.HTTPDownloader(bar, 2**16, timeout=TIMEOUT_SECONDS)(url, file, owner)

    files.fetch(path.name, downloader=attempt)
    return path


def _single_files(public_set: PublicSet, repository: str, scratch: Path) -> Iterator[Member]:
    for index, name in enumerate(tqdm(public_set.single_files, unit="file", mininterval=5)):
        address = f"{repository}/raw/{public_set.commit}/{name}"
        with _fetch(address, scratch / str(index), quiet=True).open("rb") as content:
            yield PurePosixPath(name), content


def _archive_members(public_set: PublicSet, repository: str, scratch: Path) -> Iterator[Member]:
    """The archive's plain files. Links are never followed, and no member names its own target."""
    path = _fetch(f"{repository}/archive/{public_set.commit}.tar.gz", scratch / "archive.tar.gz")
    with tarfile.open(path, "r|gz") as archive:
        for index, member in enumerate(archive):
            name = PurePosixPath(member.name.replace("\\", "/"))
            if name.is_absolute() or ".." in name.parts:
                raise InputError(f"its member '{member.name}' points outside the folder.")
            if index >= MAX_MEMBERS or member.offset_data + member.size > MAX_UNPACKED_BYTES:
                raise InputError(
                    f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GiB "
                    f"or {MAX_MEMBERS:,} files."
                )
            if member.isfile() and not member.issparse() and (file := archive.extractfile(member)):
                yield PurePosixPath(*name.parts[1:]), file  # GitHub adds one top folder.


def _keep_parts(members: Iterator[Member], parts: tuple[Part, ...], folder: Path) -> None:
    kept: dict[Part, set[Path]] = {part: set() for part in parts}
    for name, content in members:
        for part in parts:
            if _belongs(name, part):
                path = folder / part.target / name.relative_to(part.source)
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(content, file)
                kept[part].add(path)
    for part, paths in kept.items():
        if (count := sum(map(Path.exists, paths))) != part.count:
            raise InputError(f"it has {count:,} files for {part.source}, not {part.count:,}.")


def _belongs(name: PurePosixPath, part: Part) -> bool:
    if not part.suffixes:
        return str(name) == part.source
    inside = name.parts[-part.depth :]
    return (
        "/".join(name.parts[: -part.depth]) == part.source
        and name.suffix.lower() in part.suffixes
        and not any(map(is_junk, inside))
    )
