"""A light sensor that faces the floor. It reads 0 on black and ONE on white."""

from host.devices.analog import AnalogSensor, AnalogSetup
from host.devices.base import Levels
from host.support.files import validate


class Light(AnalogSensor):
    kind = "light"
    places = ("over the darkest floor", "over the brightest floor")

    @property
    def usual_levels(self) -> Levels:
        """The target's `light_levels`: LEGO's sensors use only a small part of the scale."""
        given = self._board_values.get("light_levels", {})
        usual = validate(AnalogSetup, given, "The target", within="values.light_levels")
        return Levels(usual.zero, usual.full)
