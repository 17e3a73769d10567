"""Digests that make Snakemake notice what it would miss: edited code and upgraded libraries."""

import hashlib
import json
import re
import sys
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from hoglab.workflow.own_code import own_code

LIBRARY = Path(__file__).parents[1]
_DISTRIBUTIONS = {
    "cv2": ["opencv-python-headless", "opencv-python", "opencv-contrib-python"],
    "numba": ["numba", "llvmlite"],
    "PIL": ["pillow"],
    "skimage": ["scikit-image"],
    "sklearn": ["scikit-learn"],
}
"""The names that libraries are installed under, where they are imported under another."""
_COMPUTE_NOTHING = {"annotated_types", "pooch", "requests", "threadpoolctl", "tqdm", "yaml"}
_FOR_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:\n(?:(?: .*)?\n)+", re.MULTILINE)
_IMPORT = re.compile(r"^\s*(?:from|import) ([\w.]+)(?: import (\([^)]*\)|.*))?", re.MULTILINE)


def digest(value: Any) -> str:
    """A short name for plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def code_digest(script: Path, modules: Sequence[str] = ()) -> str:
    """Of all that a script or one of `modules` imports, however indirectly.

    hoglab's modules and the user's own count by their text, and libraries by their version.
    """
    pending = [*_imports(script), *modules]
    found: dict[str, str] = {}
    for module in [each for each in modules if not each.startswith("hoglab.")]:
        files, imported = own_code(module)
        found |= {f"{name}.py": _file_digest(file) for name, file in files.items()}
        pending += imported
    while pending:
        module = pending.pop()
        if (library := module.partition(".")[0]) != "hoglab":
            found[library] = _version(library)
        elif module not in found and (file := _file_of(module)):
            found[module] = _file_digest(file)
            pending += _imports(file)
    return digest({name: state for name, state in found.items() if state})


def templates_digest() -> str:
    """Of the report's templates, which no import names."""
    return digest(sorted(map(_file_digest, (LIBRARY / "reporting" / "templates").iterdir())))


@cache
def _version(library: str) -> str:
    """Empty for Python's own modules, and for libraries that have no bearing on a result."""
    if library in sys.stdlib_module_names or library in _COMPUTE_NOTHING:
        return ""
    names = _DISTRIBUTIONS.get(library, [library])
    return " ".join(each.version for name in names for each in distributions(name=name))


@cache
def _file_of(module: str) -> Path | None:
    """None for a top-level package, which only lists kinds: a new kind changes no job."""
    parts = module.split(".")[1:]
    place = LIBRARY.joinpath(*parts)
    if place.is_dir():
        return place / "__init__.py" if len(parts) > 1 else None
    return file if (file := place.with_suffix(".py")).is_file() else None


@cache
def _file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _imports(file: Path) -> list[str]:
    modules = []
    code = _FOR_TYPES_ONLY.sub("", file.read_text(encoding="utf-8"))
    for module, names in _IMPORT.findall(code):
        modules += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", names))]
    return modules
