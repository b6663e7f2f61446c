"""Noting which files a user's code opens, through Python's audit hook."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

import platformdirs

_WRITING = os.O_WRONLY | os.O_TRUNC | os.O_APPEND | os.O_CREAT
_EVENTS = {"open", "os.rename", "os.remove", "os.listdir", "os.scandir"}
_LIBRARY_NAMES = {"site-packages", "dist-packages", "__pycache__", ".cache"}


@dataclass
class Accesses:
    read: set[Path] = field(default_factory=set)
    written: set[Path] = field(default_factory=set)
    listed: set[Path] = field(default_factory=set)  # folders


_noting: ContextVar[Accesses | None] = ContextVar("noting", default=None)


@contextmanager
def noting(accesses: Accesses) -> Iterator[None]:
    """Add what this thread does meanwhile to `accesses`. Libraries' own files are left out."""
    _install_hook()
    token = _noting.set(accesses)
    try:
        yield
    finally:
        _noting.reset(token)


@lru_cache(maxsize=4096)
def is_library_file(path: str) -> bool:
    """Whether the file belongs to Python, a library, gapwalk, a cache or the system."""
    return not _LIBRARY_NAMES.isdisjoint(Path(path).parts) or any(map(Path(path).is_relative_to, _library_folders()))


@cache
def _library_folders() -> list[Path]:
    python = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    system = ["/dev", "/proc", "/sys", "/etc", "/usr/lib", "/usr/share"]
    return [*map(Path, [*python, *system]), platformdirs.user_cache_path(), Path(__file__).parent.parent]


@cache
def _install_hook() -> None:
    """Install it once, since a hook cannot be removed."""
    _library_folders()  # finding them opens files
    sys.addaudithook(_note)


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or (accesses := _noting.get()) is None:
        return
    name = arguments[1 if event == "os.rename" else 0]
    if not isinstance(name, str | bytes | os.PathLike) or _is_importing(sys._getframe(1)):
        return
    if is_library_file(path := os.path.abspath(os.fsdecode(name))):
        return
    if event in ("os.listdir", "os.scandir"):
        accesses.listed.add(Path(os.path.realpath(path)))
    else:
        is_written = event != "open" or arguments[2] & _WRITING
        (accesses.written if is_written else accesses.read).add(Path(os.path.realpath(path)))


def _is_importing(frame: FrameType | None) -> bool:
    """Whether Python is loading a module, or a library is setting itself up. That happens only once in a process."""
    while frame is not None:
        file = frame.f_code.co_filename
        if file.startswith("<frozen importlib"):
            return True
        if not (file.startswith("<") or is_library_file(file)):
            return False
        frame = frame.f_back
    return False
