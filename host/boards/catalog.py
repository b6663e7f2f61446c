"""Finding the class that fills each of a target's roles: in a board family's roles.py, or in a user's file."""

import importlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from host.boards.base import Emulator, Family, Flasher, Link, Role, Toolchain
from host.hardware.target import Target
from host.support.errors import BadInput
from host.support.usercode import is_reference, load_object, user_code_errors

R = TypeVar("R", bound=Role)


def toolchain_of(target: Target) -> Toolchain:
    return _role(target, Toolchain, lambda family: family.toolchains)


def flasher_of(target: Target) -> Flasher:
    return _role(target, Flasher, lambda family: family.flashers)


def link_of(target: Target) -> Link:
    return _role(target, Link, lambda family: family.links)


def emulator_of(target: Target) -> Emulator:
    return _role(target, Emulator, lambda family: family.emulators)


def _role(target: Target, base: type[Role], choices: Callable[[Family], Mapping[str, type[R]]]) -> R:
    name = target.driver(base.table).module
    if is_reference(name):
        users_own: R = _users_role(target, base, name)
        return users_own
    for family in _families():
        if name in choices(family):
            return choices(family)[name](target)
    known = ", ".join(name for family in _families() for name in choices(family))
    raise BadInput(
        f"Target {target.name} names the {base.table} module {name!r}, which gapwalk lacks. "
        f'Choose one of {known}, or a class of your own as "file.py:Name".'
    )


def _users_role(target: Target, base: type[Role], reference: str) -> Any:
    found = load_object(reference)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise BadInput(f"{reference} is no {base.__name__}. Make it a subclass of host.api.{base.__name__}.")
    with user_code_errors(reference):
        return found(target)


def _families() -> Iterator[Family]:
    """Import and yield the families one at a time, so that a search imports no more than it needs."""
    for path in sorted(Path(__file__).parent.glob("*/roles.py")):
        yield importlib.import_module(f"host.boards.{path.parent.name}.roles").FAMILY
