"""Compiling with Numba, with a cache that may be damaged, stale or impossible to write."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_NEWEST_TRIED = (0, 68)  # of Numba's versions, with the short cut in `load_overload`
_log = logging.getLogger(__name__)


def compiled(function: F) -> F:
    """Compile a function that Python calls. Other threads can run meanwhile, and the code is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    try:
        dispatcher._cache = _Cache(function)
    except RuntimeError:  # Numba found no folder that it can write
        _log.info("Compiled code cannot be cached, so each start is slow. Set NUMBA_CACHE_DIR to a writable folder.")
    as_function: F = dispatcher
    return as_function


def inner(function: F) -> F:
    """Compile a function that only compiled code calls, and that makes no array.

    It so needs no wrapper, which takes long to compile, and counts no references, which costs more than its work.
    """
    dispatcher: F = numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    return dispatcher


class _Cache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            if numba.version_info.short > _NEWEST_TRIED:
                found = super().load_overload(signature, context)
            else:
                # Numba would first import all that it needs to compile, which takes a third of gapwalk's start.
                rtsys.initialize(context)
                found = self._load_overload(signature, context)
        except Exception:  # such as a file that a power cut left empty
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            _log.info("Compiling the simulation for this computer. That takes a few seconds, and is done once.")
        return found

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that cannot be replaced
            super().save_overload(signature, result)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba notices an edit of the function's own file, but not of those whose functions and constants it uses."""
        folders = (Path(__file__).parent, Path(self._py_func.__code__.co_filename).parent)
        return super()._index_key(signature, codegen), tuple(map(_last_edit, folders))


@cache
def _last_edit(folder: Path) -> float:
    return max(path.stat().st_mtime for path in folder.glob("*.py"))
