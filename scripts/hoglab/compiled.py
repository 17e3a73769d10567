"""How every hot loop is compiled.

Numba's cache watches only the file that defines a kernel, so a kernel calls no kernel from
another file: an edit there would go unnoticed.
"""

from collections.abc import Callable
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL. Inputs must be finite."""
    return numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function)
