"""Paths in a run or a controller file that still lead to the right file after it has been moved or copied.

In memory a path is absolute. A stored one comes with the folder in which it was written. If the whole project has
moved, the file is at the same place beside the run. If only the run has, the file is where it was.
"""

import filecmp
import logging
import os
from functools import cache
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
    """Return where a stored path leads now. Warn if that is a guess, or if another file may be meant."""
    here = folder.resolve()
    there = Path(written_in) if isinstance(written_in, str) else here
    original = Path(os.path.normpath(there / path))
    way = relative_path(original, there)
    same_place, ups = (here / way).resolve(), way.parts.count("..")
    # Inside a project that has moved whole, the folders on the way up keep their names.
    kept_its_way = here.parts[len(here.parts) - ups :] == there.parts[len(there.parts) - ups :]
    places = [same_place] * kept_its_way + [parent.joinpath(*way.parts[ups:]) for parent in (here, *here.parents)]
    found = next((place.resolve() for place in places if place.exists()), None)
    if found is None or found == original.resolve():
        return found or (original if original.exists() else same_place)
    if not original.exists():
        if found != same_place:
            warn(f"{folder} names {original}, which is missing. Using {found}.")
        return found
    if found.is_file() and original.is_file() and filecmp.cmp(found, original, shallow=False):
        return found
    if found == same_place:
        warn(f"{folder} has been copied or moved, and uses {found} in place of {original}.")
        return found
    warn(f"{folder} names {original}, and not the nearer {found}, which differs from it.")
    return original


@cache
def warn(text: str) -> None:
    """Log a warning once, since a command may open a run several times."""
    _log.info("Warning: %s", text)


def relative_path(path: Path, folder: Path) -> Path:
    try:
        return Path(os.path.relpath(path, folder))
    except ValueError:  # it is on another of Windows's drives
        return path
