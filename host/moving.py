"""Paths in a run or a controller file that still lead to the right file after its project has been moved or copied.

In memory a path is absolute. A stored one is followed from where its file is now. If nothing is there, as when only the
run was moved, it is followed from the folder in which it was written.
"""

import os
from pathlib import Path
from typing import Any

from host.usercode import is_reference, split

WRITTEN_IN = "written_in"  # the key for that folder


def relative(value: Any, folder: Path) -> Any:
    """Make a reference to a user's Python relative to `folder`. Any other value passes unchanged."""
    if not is_reference(value):
        return value
    file, name = split(value)
    return f"{_relative(file, folder.resolve()).as_posix()}:{name}"


def followed(value: Any, folder: Path, written_in: object) -> Any:
    """Return a stored reference to a user's Python, as it is from `folder`. Any other value passes unchanged."""
    if not is_reference(value):
        return value
    file, name = split(value)
    return f"{followed_path(file, folder, written_in)}:{name}"


def followed_path(path: Path, folder: Path, written_in: object) -> Path:
    """Return where a stored path leads now. Format 1 did not say where it was written."""
    if not isinstance(written_in, str):
        return (folder / path).resolve()
    then = Path(os.path.normpath(written_in / path))
    now = (folder / (_relative(path, Path(written_in)) if path.is_absolute() else path)).resolve()
    return then if then.exists() and not now.exists() else now


def _relative(path: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:  # it is on another of Windows's drives
        return path
