"""Compiling with Numba, with a cache that may be damaged, stale or impossible to write."""

import logging
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy"}
_BLAS = "scipy.linalg.cython_blas"
_log = logging.getLogger(__name__)
_ours: set[Callable[..., Any]] = set()


def compiled(function: F) -> F:
    """Compile a function that Python calls. Other threads can run meanwhile, and the code is cached on disk."""
    # Numba notices an edit of the function's own file, but not of the files whose functions and constants it uses.
    # It names its cache files after the function, so a name that changes with those files keeps stale code out.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):08x}"
    _ours.add(function)
    jit = partial(numba.njit, function, nogil=True, **_OPTIONS)
    try:
        code = jit(cache=True)
    except RuntimeError:  # Numba found no folder that it can write
        _log.info("Compiled code cannot be cached, so each start is slow. Set NUMBA_CACHE_DIR to a writable folder.")
        code = jit()
    is_first_call = True

    def call(*arguments: Any) -> Any:
        nonlocal code, is_first_call
        try:
            if not is_first_call:
                return code(*arguments)
            is_first_call = False
            with _without_scipy():
                return code(*arguments)
        except Exception:  # such as a cache file that a power cut left empty, or a full disk
            with suppress(Exception):
                jit(cache=True).recompile()  # which empties the function's cache
                return code(*arguments)
            code = jit()
        return code(*arguments)

    return cast(F, call)


def inner(function: F) -> F:
    """Compile a function that only compiled code calls. It is inlined into its callers."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


@contextmanager
def _without_scipy() -> Iterator[None]:
    """Keep Numba from importing SciPy's linear algebra as it starts: that would add a fifth to gapwalk's start-up.

    Numba only checks whether it is installed, and imports it later if a function needs it.
    """
    if "scipy.linalg" in sys.modules or threading.current_thread() is not threading.main_thread():
        yield  # as on a cluster, where another job's thread may be importing it
        return
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[_BLAS]


@cache
def _checksum(folder: Path) -> int:
    """Return a checksum of the Python files in this folder and in host/network."""
    paths = sorted(folder.glob("*.py")) + sorted(Path(__file__).parent.glob("*.py"))
    return zlib.crc32(b"".join(path.read_bytes() for path in paths))


class _Announcer(event.Listener):
    """Tells the user why a first run is slow."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func in _ours:
            _log.info("Compiling the simulation for this computer. That takes a few seconds, and is done once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
