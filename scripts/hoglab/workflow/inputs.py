"""The words in which rules state their inputs. A path is a pattern with `{wildcards}`."""

from collections.abc import Callable
from itertools import product
from typing import Any

InputFunction = Callable[[Any], str | list[str]]
"""From a job's wildcards to a file, or to several."""


class Wildcards(dict[str, Any]):
    """Wildcards that can be read as attributes, as Snakemake's can."""

    __getattr__ = dict.__getitem__


def each(
    *paths: str | InputFunction, when: Callable[[Any], Any] | None = None, **values: Any
) -> Callable[[Any], list[str]]:
    """The paths for each combination of these wildcards' values; the last one changes fastest.

    The other wildcards are the job's own. Values are a list, or a function of the job's wildcards
    that gives one. If `when` is false for the job, there are no files.
    """

    def files(wildcards: Any) -> list[str]:
        if when and not when(wildcards):
            return []
        found = []
        lists = (value(wildcards) if callable(value) else value for value in values.values())
        for combination in product(*lists):
            filled = Wildcards([*wildcards.items(), *zip(values, combination, strict=True)])
            for path in paths:
                given = path(filled) if callable(path) else str(path).format(**filled)
                found += [given] if isinstance(given, str) else given
        return found

    return files


def first_of(*paths: str | InputFunction) -> InputFunction:
    """The first file that any of these gives."""
    return lambda wildcards: next(file for path in paths for file in each(path)(wildcards))


def fill(path: str, **values: str) -> str:
    """The pattern with some of its wildcards replaced, by values or by other wildcards."""
    for name, value in values.items():
        path = path.replace(f"{{{name}}}", value)
    return path
