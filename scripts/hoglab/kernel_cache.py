"""Numba's cache on disk, made safe for processes that compile at the same time.

Numba numbers its data files, and lists them in an index that it writes without a lock. Two
processes can so give one number to code for different processors or arguments, and later load each
other's. Here a file is named after all that its code depends on, and there is no index.
"""

import hashlib
import logging
from functools import cache
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile


def enable_caching(dispatcher: Any, source: bytes) -> Any:
    """`source` is the file that defines the kernel, as it was when it was imported."""
    try:
        dispatcher._cache = _Cache(dispatcher, source)
    except RuntimeError:
        _say_once(
            "Compiling hoglab's fast loops, as in every run, since no folder can keep them. "
            "Set NUMBA_CACHE_DIR to a writable one."
        )
    return dispatcher


class _Cache(FunctionCache):
    def __init__(self, dispatcher: Any, source: bytes) -> None:
        super().__init__(dispatcher.py_func)
        stamp = source, sorted(dispatcher.targetoptions.items())
        self._cache_file = FileForEachKey(self.cache_path, self._impl.filename_base, stamp)


class FileForEachKey(IndexDataCacheFile):
    """A key holds the argument types and the processor. Numba writes each file atomically."""

    def load(self, key: Any) -> Any:
        try:
            saved_key, data = self._load_data(self._name_of(key))
        except OSError:
            _say_once("Compiling hoglab's fast loops for this computer. Later runs reuse them.")
            return None
        return data if saved_key == key else None

    def save(self, key: Any, data: Any) -> None:
        self._save_data(self._name_of(key), (key, data))

    def _name_of(self, key: Any) -> str:
        text = repr((key, self._source_stamp, numba.__version__))
        return self._data_name(int(hashlib.sha256(text.encode()).hexdigest()[:15], 16))


@cache
def _say_once(message: str) -> None:
    logging.getLogger("hoglab").warning(message)
