"""Giving a library a name of its own, so that several controllers fit in one program."""

import re
from dataclasses import replace

from host.codegen.firmware import Firmware
from host.codegen.output import MANIFEST
from host.support.errors import BadInput

# The start of every public name, and of every file that a program includes or compiles.
_PUBLIC = re.compile(r"\b(?=controller(_|\.[ch]\b)|CONTROLLER_|GapwalkController)")
_EXAMPLE = "RunController"


def named(firmware: Firmware, name: str) -> Firmware:
    """Return the firmware with `name` and an underscore before each file, symbol and macro."""
    if firmware.target.runner is not None:
        raise BadInput(
            f"--name is for the targets c and arduino. {firmware.target.name} is a whole program; leave it out."
        )
    if not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,19}", name):
        raise BadInput(f"--name is {name!r}. Give a letter, and then up to 19 letters, digits or underscores.")

    def prefixed(text: str) -> str:
        return _PUBLIC.sub(lambda found: f"{name.upper() if text.startswith('CON', found.end()) else name}_", text)

    return replace(
        firmware,
        manifest=f"{name}_{MANIFEST[1:]}",
        files={
            prefixed(file).replace(_EXAMPLE, f"{name}_{_EXAMPLE}"): prefixed(text)
            for file, text in firmware.files.items()
        },
    )
