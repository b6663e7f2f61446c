"""Paths in a run or a controller file that still lead to the right file after it has been moved or copied.

In memory a path is absolute. A stored one comes with the folder in which it was written. If the whole project has
moved, the file is at the same place beside the run. If only the run has, the file is where it was.
"""

import logging
import os
from pathlib import Path
from typing import Any

from host.support.usercode import is_reference, split

WRITTEN_IN = "written_in"  # the key for that folder
_log = logging.getLogger(__name__)


def relative(value: Any, folder: Path) -> Any:
    """Make a reference to a user's Python relative to `folder`. Any other value passes unchanged."""
    if not is_reference(value):
        return value
    file, name = split(value)
    return f"{relative_path(file, folder.resolve()).as_posix()}:{name}"


def followed(value: Any, folder: Path, written_in: object) -> Any:
    """Return a stored reference to a user's Python, as it is from `folder`. Any other value passes unchanged."""
    if not is_reference(value):
        return value
    file, name = split(value)
    return f"{followed_path(file, folder, written_in)}:{name}"


def followed_path(path: Path, folder: Path, written_in: object) -> Path:
    """Return where a stored path leads now. Format 1 did not say where it was written."""
    if not isinstance(written_in, str):
        return _followed_by_name((folder / path).resolve(), folder)
    here, original = folder.resolve(), Path(os.path.normpath(written_in / path))
    way = relative_path(original, Path(written_in))
    same_place, ups = (here / way).resolve(), way.parts.count("..")
    below = Path(*way.parts[ups:])
    nearest = next((parent / below for parent in (here, *here.parents) if (parent / below).exists()), None)
    has_same_parents = (
        here.parts[len(here.parts) - ups :] == Path(written_in).parts[len(Path(written_in).parts) - ups :]
    )
    if same_place.exists() and (has_same_parents or (nearest and nearest.resolve() == same_place)):
        return same_place
    if not original.exists():
        return nearest or same_place
    return _nearest_if_same(original, nearest, folder)


def _followed_by_name(original: Path, folder: Path) -> Path:
    """Look for a copy of the file in `folder` and above it, by ever shorter ends of its path."""
    here = folder.resolve()
    ends = [Path(*original.parts[first:]) for first in range(1, len(original.parts))]
    places = (parent / end for parent in (here, *here.parents) for end in ends)
    nearest = next((place for place in places if os.path.isfile(place)), None)
    if nearest is None or original.is_dir():
        return original
    return _nearest_if_same(original, nearest, folder) if original.exists() else nearest


def _nearest_if_same(original: Path, nearest: Path | None, folder: Path) -> Path:
    if nearest and nearest.is_file() and original.is_file():
        if nearest.read_bytes() == original.read_bytes():
            return nearest
        _log.info("Warning: %s names %s, and not the nearer %s, which differs from it.", folder, original, nearest)
    return original


def relative_path(path: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:  # it is on another of Windows's drives
        return path
