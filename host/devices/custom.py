"""A sensor or an actuator that is a function in the user's own custom.h, where it can use any Arduino library."""

from typing import ClassVar

from host.devices.base import ActuatorDevice, Drive, Levels, Pins, SensorDevice, Setup
from host.devices.dialogue import Dialogue
from host.network.arithmetic import ONE

_CENTRE_US, _REACH_US = 1500, 1000  # so that its function gets -1000 to 1000


class CustomSensor(SensorDevice[Setup]):
    """Its function gives the level itself. An emulator runs that function, with nothing on its pins."""

    kind = "custom"
    setup_type = Setup
    pin_lists: ClassVar[dict[str, str]] = {}
    span = (-ONE, ONE)

    @property
    def levels(self) -> Levels:
        return Levels(0, ONE)

    def calibrate(self, dialogue: Dialogue) -> Setup:
        dialogue.show("check", "see that it reads what you expect", measures=False)
        return self.setup

    def emulate(self, level: float, pins: Pins) -> None:
        return None


class CustomSetup(Setup):
    reversed: bool = False


class CustomActuator(ActuatorDevice[CustomSetup]):
    kind = "custom"
    setup_type = CustomSetup
    pin_lists: ClassVar[dict[str, str]] = {}
    is_pulsed = False

    @property
    def drive(self) -> Drive:
        return Drive(_CENTRE_US, -_REACH_US if self.setup.reversed else _REACH_US, 0)

    def calibrate(self, dialogue: Dialogue) -> CustomSetup:
        is_reversed = dialogue.find_reversed("does it go forward?", _CENTRE_US, _REACH_US // 2, self.setup.reversed)
        return self.setup.model_copy(update={"reversed": is_reversed})

    def command(self, pins: Pins) -> float | None:
        return None
