"""Users' own Python, which an experiment names as "file.py:Name"."""

import ast
import importlib.util
import logging
import sys
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import ValidationError

from host.support.errors import BadInput, GapwalkError
from host.support.files import problems_of

_MODULE_PREFIX = "gapwalk_user_"
_log = logging.getLogger(__name__)


def is_reference(text: object) -> bool:
    return isinstance(text, str) and text.rpartition(":")[0].lower().endswith(".py")


def split(reference: str) -> tuple[Path, str]:
    file, _, name = reference.rpartition(":")
    return Path(file.replace("\\", "/")), name.strip()


def anchor(value: Any, folder: Path) -> Any:
    """Make a reference that is relative to `folder` absolute. Any other value passes unchanged."""
    if not is_reference(value):
        return value
    file, name = split(value)
    return f"{(folder / file).resolve()}:{name}"


def load_object(reference: str) -> Any:
    file, name = split(reference)
    if not file.is_file():
        raise BadInput(
            f"{name} should be in {file}, which is missing. Put the file back, or correct its path where it is "
            "named: in the experiment file, in a run's experiment.toml, a controller file or a target.toml."
        )
    # The name has no dots and differs for each file, so that it hides no real module.
    module_name = f"{_MODULE_PREFIX}{zlib.crc32(bytes(file)):08x}"
    spec = importlib.util.spec_from_file_location(module_name, file)
    if spec is None:
        raise BadInput(f"{file} is not a Python file. Its name must end in .py.")
    module = sys.modules[module_name] = importlib.util.module_from_spec(spec)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # lets it import the files beside it
    _log.info("Running the Python in %s", file)
    with user_code_errors(reference):
        # Cached bytecode would miss an edit made within the same second.
        exec(compile(file.read_bytes(), str(file), "exec"), vars(module))
    if not hasattr(module, name):
        raise BadInput(f"{file} defines no {name}. Correct the name after the colon.")
    return getattr(module, name)


def sources(reference: str) -> dict[str, bytes]:
    """Read a user's file, and then each module in its folder that it imports, by their paths within that folder."""
    file = split(reference)[0]
    found, waiting = {}, [file]
    while waiting:
        path = waiting.pop(0)
        if (name := path.relative_to(file.parent).as_posix()) not in found:
            found[name] = path.read_bytes()
            waiting += _imported_files(path, file.parent)
    return found


def code_of(reference: str) -> list[str]:
    """Return the code that a reference runs, without the comments and layout that change nothing."""
    return [split(reference)[1], *(ast.unparse(parse(source)) for source in sources(reference).values())]


def forget_modules(reference: str, kept: set[str]) -> None:
    """Have the modules that a user's file imports from its folder run again, unless their names are in `kept`."""
    files = {str(split(reference)[0].parent / name) for name in sources(reference)}
    for name in sys.modules.keys() - kept:
        if not name.startswith(_MODULE_PREFIX) and getattr(sys.modules[name], "__dict__", {}).get("__file__") in files:
            del sys.modules[name]


def _imported_files(path: Path, folder: Path) -> Iterator[Path]:
    for node in ast.walk(parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            base, modules = folder, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if 0 < node.level < len(path.relative_to(folder).parts) else folder
            modules = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
        else:
            continue
        for parts in (module.split(".") for module in modules if module.split(".")[0] != "host"):
            for stem in (base.joinpath(*parts[: depth + 1]) for depth in range(len(parts))):
                yield from (each for each in (stem / "__init__.py", stem.with_suffix(".py")) if each.is_file())


def parse(source: bytes) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])  # running the file gives the message


@contextmanager
def user_code_errors(reference: str) -> Iterator[None]:
    """Turn an exception in the user's code into a message that names their file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise _explain(error, *split(reference)) from error


def explain_user_error(error: Exception) -> BadInput | None:
    """The message for an exception that passed through a user's file. None if it did not, and so is our own fault."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__", "").startswith(_MODULE_PREFIX):
            return _explain(error, Path(frame.f_code.co_filename), frame.f_code.co_qualname)
    return None


def _explain(error: BaseException, file: Path, name: str) -> BadInput:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
    where = f"{name} ({file}, line {lines[-1]})" if lines else f"{name} ({file})"
    if isinstance(error, GapwalkError):
        return BadInput(f"{where}: {error}")
    if isinstance(error, ValidationError):
        return BadInput(f"{where}: in its {error.title}, {problems_of(error)}. Correct it and try again.")
    return BadInput(f"{where} failed with {type(error).__name__}: {error}. Correct it and try again.")


def require_numbers(returned: object, shape: tuple[int, ...], who: str) -> NDArray[np.float64]:
    """What a user's function returned, as a fresh array of finite numbers of the given shape."""
    try:
        values = np.array(returned, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        values = None
    if returned is None or values is None:
        raise BadInput(f"{who} returned {returned!r:.60}. It must return numbers, in the shape {shape}.")
    if values.shape != shape:
        raise BadInput(f"{who} returned the wrong shape, {values.shape}. It must return the shape {shape}.")
    if not np.isfinite(values).all():
        what = "NaN" if np.isnan(values).any() else "infinity"
        raise BadInput(f"{who} returned {what}. Make it return finite numbers; look for a division by zero.")
    return values
