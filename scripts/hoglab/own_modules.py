"""The user's own modules, whose classes a config or a model names as `my_features.Histogram`.

Importing a module runs it, and a model file may come from a stranger. So only what the user has
named, in a config or on the command line, is ever imported.
"""

import json
import os
import sys
import traceback
from collections.abc import Iterable
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from hoglab.errors import InputError

HAND_OVER = "HOGLAB_OWN_MODULES"
"""The environment variable in which the workflow tells its jobs what the config named."""

_named: dict[str, list[str]] = json.loads(os.environ.get(HAND_OVER, "{}"))
"""Each module that the user has named, and the folders that it was looked for in."""
_config_folders: list[Path] = []


def look_beside(config_files: Iterable[str | Path]) -> None:
    _config_folders[:] = [Path(file).absolute().parent for file in config_files]


def import_named(name: str) -> ModuleType:
    """A module beside the config, in the working directory, or installed; or a path to a `.py`."""
    folders = [*_config_folders, Path.cwd()]
    if name.endswith(".py"):
        folders = [(folder / name).parent for folder in folders]
        name = Path(name).stem
    _named[name] = list(dict.fromkeys(map(str, folders)))
    return _import(name)


def hand_over_to_jobs() -> None:
    os.environ[HAND_OVER] = json.dumps(_named)


def find_own_class(kind: str) -> object:
    """A job imports what the config named only now, so that other jobs do not pay for it."""
    module, _, name = kind.rpartition(".")
    if module not in sys.modules:
        for named in _named:  # The class may be in a module that one of these imports.
            _import(named)
    if module not in sys.modules:
        raise InputError(
            f"it uses the class {kind}, and importing {module} runs its code. If you trust that "
            f"code, add `--import {module}` to the command, or `imports: [{module}]` to the "
            f"config; in Python, `import {module}` first."
        )
    return vars(sys.modules[module]).get(name)


def _import(name: str) -> ModuleType:
    folders, top = _named[name], name.partition(".")[0]
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"Python cannot import '{name}'. Name the file with letters and _ alone.")
    # Last on the path, so that a user's `random.py` cannot stand in for Python's.
    sys.path += [folder for folder in folders if folder not in sys.path]
    invalidate_caches()
    spec = find_spec(top)
    if spec is None:
        raise InputError(f"there is no {top}.py in {' or '.join(folders)}. Put it there.")
    own = [file for folder in folders if (file := Path(folder, f"{top}.py")).is_file()]
    if own and Path(spec.origin or "").resolve() not in map(Path.resolve, own):
        raise InputError(f"Python already has a module named {top}. Rename {own[0]}.")
    try:
        return import_module(name)
    except Exception as error:
        raise InputError(f"{name} cannot be imported: {_described(error, folders)}") from error


def _described(error: Exception, folders: list[str]) -> str:
    """With the last line of the user's own that it passed through. A SyntaxError has its own."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if str(Path(frame.filename).parent) in folders]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"{type(error).__name__}: {error}{place}"
