"""How every hot loop is compiled.

Numba's cache watches only the file that defines a kernel, so a kernel calls no kernel from
another file: an edit there would go unnoticed.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., object])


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
        self._function = function

    @cached_property
    def _compiled(self) -> Any:
        from numba import njit

        _reuse_freed_memory()
        # Unless it is inlined, a kernel inside another is optimised twice, and the copy that runs
        # depends on whether they came from the cache. The two round differently.
        options = {"fastmath": True, "error_model": "numpy", "forceinline": True}
        compiled = njit(nogil=True, **options)(self._function)
        with suppress(RuntimeError):  # No folder can be written to, so each process compiles.
            compiled.enable_caching()
        return compiled

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._compiled(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._compiled._numba_type_
