"""Hashes that are stored, and so must stay the same when gapwalk, its libraries or Python change."""

import ast
import hashlib
import json
from typing import Any

from pydantic import BaseModel


def stable_hash(meaning: object, digits: int = 12) -> str:
    """Hash plain data, which may hold bytes and syntax trees. The order of a dict's keys does not count."""
    text = json.dumps(meaning, sort_keys=True, separators=(",", ":"), default=_as_json)
    return hashlib.sha256(text.encode()).hexdigest()[:digits]


def without_defaults(model: BaseModel) -> dict[str, Any]:
    """Return a model as plain data that a new optional field leaves as it is.

    In return, changing a default goes unnoticed by hashes, so it needs a migration.
    """
    return model.model_dump(exclude_defaults=True)


def _as_json(value: object) -> object:
    if isinstance(value, ast.Constant):
        return {"Constant": ascii(value.value)}
    if isinstance(value, ast.JoinedStr):  # some versions of Python add empty pieces to an f-string
        return {"JoinedStr": [piece for piece in value.values if getattr(piece, "value", None) != ""]}
    if isinstance(value, ast.AST):  # a new version of Python adds fields, which are empty in code that ran before
        return {type(value).__name__: {name: field for name, field in ast.iter_fields(value) if field}}
    return value.hex() if isinstance(value, bytes) else str(value)
