"""Failures that users see. Each message gives the cause and then the next step."""

import importlib
from types import ModuleType


class GapwalkError(Exception):
    """Something failed although the input was good."""

    exit_code = 1


class BadInput(GapwalkError):
    """A file or an argument is wrong."""

    exit_code = 2


class NoOperator(GapwalkError):
    """A question needs an answer, and nobody is there to give it."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that only one of gapwalk's extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise GapwalkError(
            f'This needs {module}, which did not load ({error}). In gapwalk\'s folder, run: pip install ".[{extra}]"'
        ) from error
