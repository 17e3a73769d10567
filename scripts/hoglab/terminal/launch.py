"""From the words after `hoglab run` to a call of Snakemake."""

import os
import re
import sys
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, TextIO

from hoglab.errors import InputError

PACKAGE = Path(__file__).parents[1]
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow/Snakefile").exists() else PACKAGE.parents[1]
"""The folder of the Snakefile: inside the package once installed, above it in a checkout."""

_SETS_RESOURCES = ("-c", "--cores", "-j", "--jobs", "-e", "--executor", "--profile")
_YAML = (".yaml", ".yml")
_RUNS_NO_JOB = (
    *("-n", "--dry", "--dag", "--rulegraph", "--filegraph", "--d3dag", "-S", "--summary", "-D"),
    *("--detailed-summary", "-l", "--list", "--lint", "--report", "--unlock", "--cleanup"),
    *("--delete-", "--archive", "-t", "--touch", "--conda-c", "--logger"),
)
"""How the options begin whose answer is Snakemake's own output."""
_NOTICE_OF_OUR_PROFILE = "Using workflow specific profile"


def launch(given: list[str]) -> None:
    """Become Snakemake, which exits with its own status."""
    # A user's own random.py, say, must not be imported in place of Python's.
    sys.path[:] = [folder for folder in sys.path if folder not in ("", str(Path.cwd()))]
    _find_a_writable_cache()
    # On Windows, a pipe's encoding lacks most of the world's letters.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    sys.stdout, sys.stderr = _OutlivesItsReader(sys.stdout), _OutlivesItsReader(sys.stderr)
    words = [word for word in given if word != "--verbose"]
    plain = words != given or runs_no_job(given)
    sys.argv = [
        "snakemake",
        *([] if plain else ["--logger", "hoglab"]),
        *snakemake_arguments(words),
    ]
    import_module("snakemake.cli").main()


def runs_no_job(given: list[str]) -> bool:
    """Short options may be joined, as in `-pn`."""
    return any(re.sub("^-[fFkp]+", "-", word).startswith(_RUNS_NO_JOB) for word in given)


def snakemake_arguments(given: list[str]) -> list[str]:
    given = [part for word in given for part in _option_and_value(word)]
    own = []
    if (place := _place_of_config(given)) is not None:
        config = given.pop(place)
        if not Path(config).is_file():
            raise InputError(f"{config} does not exist. `hoglab init` writes a config.")
        own += ["--configfile", str(Path(config).absolute())]
        # Snakemake would keep only the last such option, so further files join this one.
        if more := [at for at, word in enumerate(given) if word.startswith("--configfile")]:
            given.insert(more[-1] + 1, own[1])
    if not any(word.startswith(_SETS_RESOURCES) for word in given):
        own += ["--cores", "all"]
    for index, word in enumerate(given[1:], start=1):
        packaged = WORKFLOW / "profiles" / Path(word).name
        if given[index - 1] == "--profile" and packaged.is_dir() and not Path(word).exists():
            given[index] = str(packaged)
    # --snakefile takes one value, so a target that follows it is not swallowed.
    return [*own, "--snakefile", str(WORKFLOW / "Snakefile"), *given]


def _option_and_value(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith(("--profile=", "--configfile")) else [word]


def _place_of_config(given: list[str]) -> int | None:
    """It comes first. But Snakemake would take a later one for a target that needs no work."""
    if given and not given[0].startswith("-") and given[0].lower().endswith((*_YAML, ".json")):
        return 0
    if any(word.startswith("--configfile") for word in given):
        return None
    for place, (before, word) in enumerate(pairwise(given), start=1):
        if word.lower().endswith(_YAML) and "=" not in word and not before.endswith("profile"):
            return place
    return None


def _find_a_writable_cache() -> None:
    """Snakemake, Numba and Matplotlib keep theirs in the home folder, which may be read-only."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    nearest = next(folder for folder in (cache, *cache.parents) if os.path.lexists(folder))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        os.environ["XDG_CACHE_HOME"] = str(Path(".snakemake/cache").absolute())
        os.environ.setdefault("MPLCONFIGDIR", str(Path(".snakemake/cache/matplotlib").absolute()))


class _OutlivesItsReader:
    """A stream that falls silent when its pipe closes. Snakemake would hang on the error."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        if text.startswith(_NOTICE_OF_OUR_PROFILE):
            return len(text)
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
