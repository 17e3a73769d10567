"""How every hot loop is compiled.

Numba's cache watches only the file that defines a kernel, so a kernel calls no kernel from
another file: an edit there would go unnoticed. It calls one by plain arguments, without `*`.
"""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])

OPTIONS = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    # A kernel that another calls is pasted into it. Otherwise it is optimised twice, which is slow,
    # and the two copies round differently, and which one runs depends on the cache.
    "inline": "always",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL. Inputs must be finite."""
    return cast(Function, update_wrapper(_Kernel(function), function))


def _reuse_freed_memory() -> None:
    """Free one large block, from which glibc learns to keep smaller ones (see mallopt(3)).

    Otherwise it hands a frame's temporaries back to the system, and the page faults of getting
    them again take a third of a scan.
    """
    np.empty(30 * 2**20, np.uint8)


class _Kernel:
    """Imports Numba only when called, which spares the Snakefile and many jobs half a second."""

    def __init__(self, function: Callable[..., object]) -> None:
        # By these two names, Numba knows a function that it may paste into another.
        self.py_func, self.targetoptions = function, OPTIONS
        # Read now, since the file may be edited between its import and the first call.
        self._source = Path(function.__code__.co_filename).read_bytes()

    @cached_property
    def _compiled(self) -> Any:
        from numba import njit

        from hoglab.kernel_cache import enable_caching

        _reuse_freed_memory()
        return enable_caching(njit(**OPTIONS)(self.py_func), self._source)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._compiled(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel name another."""
        return self._compiled._numba_type_
