"""The data files of a user's robot. They decide its scores as much as its Python does."""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from host.robots.file_access import Accesses, is_library_file, noting
from host.robots.literals import strings_of
from host.support.errors import GapwalkError
from host.support.usercode import sources, split

_LONGEST_PATH = 1000
_log = logging.getLogger(__name__)

Stamp = tuple[int, int] | None  # a file's time and size, if it is there


class DataFiles:
    """Finds the files that a robot reads while it loads and rehearses, and then sees that they stay as they are.

    Files that its code or settings name count too, since it may read them later, or in a library's C.
    """

    def __init__(self, reference: str) -> None:
        self._reference, self._folder = reference, split(reference)[0].parent.resolve()
        self._accesses = Accesses()
        self._stamps: dict[Path, Stamp] = {}
        self._hashes: dict[Path, str] | None = None

    @property
    def hashes(self) -> list[str] | None:
        """A hash of each file's contents, so that moving them changes nothing. None until `settle` is called."""
        if self._hashes is None:
            return None
        return [digest for _, digest in sorted((path.name, digest) for path, digest in self._hashes.items())]

    @property
    def were_read(self) -> bool:
        return bool(self._accesses.read)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Run some of the robot's code. Raise GapwalkError if its result may come from an edited file."""
        with noting(self._accesses):
            yield
        for path in self._accesses.read - self._accesses.written - self._stamps.keys():
            self._stamps[path] = _stamp(path)
            if self._hashes is not None and path.is_file():
                _log.info(
                    "Warning: the robot has read %s, which it did not when it was loaded, so an edit of that file "
                    "would go unnoticed. Read it in the robot's constructor, or name it in a setting of [robot].",
                    path,
                )
        for path, digest in (self._hashes or {}).items():
            if path not in self._accesses.written and (stamp := _stamp(path)) != self._stamps[path]:
                if stamp is None or _hash(path) != digest:
                    raise GapwalkError(
                        f"The robot's data file {path} has changed, so new scores would not compare with those so "
                        "far. What is done is stored; going on from here begins a new scale. If it is a log of the "
                        "trials, read it in a --measure function and not in the robot."
                    )
                self._stamps[path] = stamp

    def add_named(self, settings: Mapping[str, Any]) -> None:
        """Add the files that the code and the settings name. Call it once the robot's Python has been imported."""
        own, others = strings_of(self._reference)
        named = self._files_named([*own, *_strings_in(settings)])
        # A measure function may share the robot's file, and have its log opened there.
        for path in self._files_named(others) - named:
            self._accesses.read.discard(path)
            self._stamps.pop(path, None)
        # An empty file is more likely a signal, such as one that says to stop.
        self._stamps |= {path: _stamp(path) for path in named if path.stat().st_size}

    def settle(self) -> None:
        """Hash the files that have been found. One that the robot writes, or that is still growing, is a log."""
        if self._hashes is not None:
            return
        # Of a folder that it picks files from, the robot may have read only some so far.
        picked = {(path.parent, path.suffix) for path in self._accesses.read}
        for folder, suffix in picked:
            if folder in self._accesses.listed - {self._folder, Path.cwd()}:
                self._stamps |= {path: _stamp(path) for path in folder.iterdir() if path.suffix == suffix}
        code = {(self._folder / name).resolve() for name in sources(self._reference)}
        files = filter(_is_readable, self._stamps.keys() - self._accesses.written - code)
        self._hashes = {path: _hash(path) for path in files if _stamp(path) == self._stamps[path]}

    def _files_named(self, strings: Iterable[str]) -> set[Path]:
        """Return the files that these name, from the robot's folder or else the working one, or one folder down."""
        names = {os.path.expanduser(text) for text in strings if 0 < len(text) < _LONGEST_PATH and "\0" not in text}
        files: set[Path] = set()
        for start in (self._folder, Path.cwd()):
            folders = [start, *(start / name for name in names if os.path.isdir(start / name))]
            found = [(folder, name) for folder in folders for name in names if os.path.isfile(folder / name)]
            files |= {(folder / name).resolve() for folder, name in found}
            names -= {name for _, name in found}
        return {path for path in files if not is_library_file(str(path))}


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for inner in value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ():
        yield from _strings_in(inner)


def _is_readable(path: Path) -> bool:
    return path.is_file() and os.access(path, os.R_OK)


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
