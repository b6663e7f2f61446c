"""A sensor or an actuator that is a function in the user's own custom.h, where any Arduino library can serve it."""

from typing import ClassVar

from host.devices.base import ActuatorDevice, Dialogue, Drive, Levels, Pins, SensorDevice, Setup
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
        dialogue.ask_showing(f"{self.name}: see that it reads what you expect, then press Enter.", int)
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
        question, sign = f"{self.name}: does it go forward? Enter accepts; r reverses it.", self.drive.reach_us
        while dialogue.ask_holding(question, _CENTRE_US + sign // 2) == "r":
            sign = -sign
        return self.setup.model_copy(update={"reversed": sign < 0})

    def command(self, pins: Pins) -> float | None:
        return None


DEVICES = [CustomSensor, CustomActuator]
