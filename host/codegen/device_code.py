"""Fetching each part's code from its kind's template, firmware_templates/devices/KIND.j2.

A board's template asks for a macro by name, such as "nxc_read", and never asks what kind a part is. Macros that begin
with "arduino_" use the few Arduino functions that the AVR targets have too. The sketch falls back on them.
"""

from collections.abc import Iterable
from textwrap import indent
from typing import Any

import jinja2

from host.devices.base import Device
from host.support.errors import BadInput


class DeviceCode:
    """Calls a part's macros. Templates use it as `device_code`. Extra arguments go to the macro, after the part."""

    def __init__(self, environment: jinja2.Environment, target_name: str) -> None:
        self._environment, self._target_name = environment, target_name

    def required(self, part: Device[Any], macro: str, *arguments: object) -> str:
        """The macro's text. A kind that lacks the macro cannot work on this board, and is refused by name."""
        if self._find(part, macro) is None:
            raise BadInput(
                f"{self._target_name} cannot use {part.name}, which is of the kind {part.kind}. Choose another target, "
                "or leave that part out."
            )
        return self.optional(part, macro, *arguments)

    def optional(self, part: Device[Any], macro: str, *arguments: object) -> str:
        """The macro's text, or nothing if the kind has no such macro."""
        found = self._find(part, macro)
        return str(found(part, *arguments)).strip() if found else ""

    def lines(self, parts: Iterable[Device[Any]], macro: str, *arguments: object, margin: int = 0) -> str:
        """The macro's text for each part that has it, as whole lines. Identical texts appear only once."""
        texts = dict.fromkeys(filter(None, (self.optional(part, macro, *arguments) for part in parts)))
        return indent("".join(f"{text}\n" for text in texts), " " * margin)

    def _find(self, part: Device[Any], macro: str) -> Any:
        macros = vars(self._environment.get_template(f"devices/{part.shared_template or part.kind}.j2").module)
        return macros.get(macro) or macros.get(macro.replace("sketch_", "arduino_"))
