"""What a job asks a cluster for: a measured base, and more for larger inputs and for a retry."""

from collections.abc import Callable, Iterable
from pathlib import Path

from hoglab.datasets.shards import Shard

Request = Callable[[object, Iterable[str], int], int]
Paths = Callable[[object], Iterable[str]]
"""From a job's wildcards to the user's files that it reads, which are not among its inputs."""

LAUNCHER_MEGABYTES = 400
"""On a node, two Snakemake processes run beside the job's script and share its memory."""


def memory(base: float, per_input: float = 0) -> Request:
    """Megabytes: a base, and so many for each megabyte of input."""
    return _request(base + LAUNCHER_MEGABYTES, per_input)


def minutes(base: float, per_gigabyte: float = 0, of: Paths | None = None) -> Request:
    """A time limit: a base, and so many minutes for each gigabyte of input, or `of` other files."""
    return _request(base, per_gigabyte / 1024, of)


def _request(base: float, per_megabyte: float, of: Paths | None = None) -> Request:
    # Snakemake passes these arguments by name.
    def request(wildcards: object, input: Iterable[str], attempt: int) -> int:
        paths = of(wildcards) if of else input
        growth = per_megabyte * sum(map(_megabytes, paths)) if per_megabyte else 0
        return round((base + growth) * 2 ** (attempt - 1))

    return request


def _megabytes(name: str) -> float:
    """Unlike Snakemake's `size_mb`, this counts a folder's files. What is yet to be made is 0."""
    path = Path(name)
    if path.match("vectors/*/*/*.npy") and path.is_file():  # They are larger in memory.
        shard = Shard(path)
        return 4 * shard.fits * shard.rows * shard.width / 2**20
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 2**20
