"""Reading and writing users' files: one place for limits, format versions and validation messages."""

import json
import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from host.support.errors import BadInput

MAX_FILE_BYTES = 16_000_000
_MOST_PROBLEMS_SHOWN = 5

_PACKAGE = Path(__file__).parent.parent
# A wheel carries firmware_templates/ and targets/ inside the package; a checkout has them beside it.
DATA_FOLDER = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


class Model(BaseModel):
    """Base of everything that is read from a file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


M = TypeVar("M", bound=BaseModel)


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_BYTES + 1)  # a device or a pipe has no size, and may have no end
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise BadInput(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error
    if len(text) > MAX_FILE_BYTES:
        raise BadInput(f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Check that it is the right file.")
    return text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = tomllib.loads(read_text(path))
        _check_integers(data)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(
            f"{path} is not valid TOML: {error}. Correct that line; a Windows path goes in 'single quotes'."
        ) from error
    except ValueError as error:
        raise BadInput(f"{path} has a whole number of more than 64 bits. Correct it.") from error
    return data


def _check_integers(value: object) -> None:
    if isinstance(value, int) and value.bit_length() > 64:
        raise ValueError
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _check_integers(inner)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is damaged, it is not valid JSON: {error}. Restore it from a copy.") from error


def write_text(path: Path, text: str) -> None:
    """Write a file atomically: it is replaced whole or not at all."""
    if path.exists() and not path.is_file():
        raise BadInput(f"{path} is a folder or a device. Give the name of a file.")
    draft = path.with_name(path.name + ".part")
    try:
        with draft.open("w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        error.filename = str(path)  # which is the name that the user knows
        raise


def check_format(found: object, newest: int, source: object) -> None:
    """Refuse a file whose format is no number, or is newer than this gapwalk reads."""
    if isinstance(found, str):
        raise BadInput(f"{source} has format = {found!r:.20}. Write it as a whole number, with no quotes.")
    if isinstance(found, int) and found > newest:
        raise BadInput(f"{source} has format {found}, and this gapwalk reads up to format {newest}. Upgrade gapwalk.")


def validate(model: type[M], data: object, source: object, *, within: str = "") -> M:
    """Build `model`, or name each wrong key of `source`. `within` is the table that `data` came from."""
    try:
        return model.model_validate(data, context=source)
    except ValidationError as error:
        raise BadInput(f"{source}: {problems_of(error, within)}. Correct it and try again.") from error


def problems_of(error: ValidationError, within: str = "") -> str:
    return "; ".join(_describe(problem, within) for problem in error.errors()[:_MOST_PROBLEMS_SHOWN])


def _describe(problem: Mapping[str, Any], within: str) -> str:
    key = ".".join(str(part) for part in (within, *problem["loc"]) if part != "")
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key}"
    if problem["type"] == "missing":
        return f"{key} is missing"
    message = problem["msg"].removeprefix("Value error, ")
    if isinstance(problem["input"], str | int | float):
        return f"{key} = {problem['input']!r:.60}: {message}".lstrip()
    return f"{key}: {message}" if key else message
