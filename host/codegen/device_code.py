"""Fetching each part's code from its kind's template, firmware_templates/devices/KIND.j2.

A board's template asks for a macro by name, such as "avr_read", and never asks what kind a part is.
"""

from collections.abc import Iterable
from textwrap import indent
from typing import Any

import jinja2

from host.devices.base import Device
from host.errors import BadInput


class DeviceCode:
    """Templates know it as `device_code`. Further arguments go to the macro, after the part."""

    def __init__(self, environment: jinja2.Environment, target_name: str) -> None:
        self._environment, self._target_name = environment, target_name

    def required(self, part: Device[Any], macro: str, *arguments: object) -> str:
        """The macro's text. A kind that lacks the macro cannot work on this board, and is refused by name."""
        if macro not in self._macros(part):
            raise BadInput(
                f"{self._target_name} cannot use {part.name}, which is of the kind {part.kind}. Choose another target, "
                "or leave that part out."
            )
        return self.optional(part, macro, *arguments)

    def optional(self, part: Device[Any], macro: str, *arguments: object) -> str:
        """The macro's text, or nothing if the kind has no such macro."""
        macros = self._macros(part)
        return str(macros[macro](part, *arguments)).strip() if macro in macros else ""

    def lines(self, parts: Iterable[Device[Any]], macro: str, *arguments: object, margin: int = 0) -> str:
        """The macro's text for each part that has it, as whole lines."""
        texts = filter(None, (self.optional(part, macro, *arguments) for part in parts))
        return indent("".join(f"{text}\n" for text in texts), " " * margin)

    def _macros(self, part: Device[Any]) -> dict[str, Any]:
        return vars(self._environment.get_template(f"devices/{part.kind}.j2").module)
