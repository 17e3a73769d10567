"""The files that a user's module is made of, so that an edit to any of them reruns its jobs."""

import ast
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path


@cache
def own_code(module: str) -> tuple[dict[str, Path], set[str]]:
    """The files of an imported module and of its helpers, and the other names that they import."""
    file = Path(sys.modules[module].__file__ or "")
    root = file.parents[module.count(".") + (file.stem == "__init__")]
    # Beside an installed package lie other people's libraries, which count by their version.
    prefix = f"{module.partition('.')[0]}." if root.name.endswith("-packages") else ""
    files, others, pending = {module: file}, set(), list(_imports(module, file))
    while pending:
        name = pending.pop()
        place = root.joinpath(*name.split("."))
        helper = place / "__init__.py" if (place / "__init__.py").is_file() else Path(f"{place}.py")
        if not (f"{name}.".startswith(prefix) and helper.is_file()):
            others.add(name)
        elif name not in files:
            files[name] = helper
            pending += _imports(name, helper)
    return files, others


def _imports(module: str, file: Path) -> Iterator[str]:
    """Every name that may be a module which this one runs: its package, and its imports."""
    if "." in module:
        yield module.rpartition(".")[0]
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (source, *(f"{source}.{alias.name}" for alias in node.names))
