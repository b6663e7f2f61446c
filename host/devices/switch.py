"""A bumper or a whisker. It reads ONE if it was closed at any time during the tick, and otherwise 0."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from host.devices.analog import AnalogSetup
from host.devices.base import FULL_READING, Levels, Pins, SensorDevice
from host.devices.dialogue import Dialogue
from host.network.arithmetic import ONE

_CLOSED_FROM = 0.5  # of a simulation's level


class Switch(SensorDevice[AnalogSetup]):
    kind = "switch"
    setup_type = AnalogSetup  # it uses only `pin`, but calibration files may give it levels too
    pin_lists = {"pin": "switch"}
    is_watched = True

    @property
    def levels(self) -> Levels:
        return Levels(0, FULL_READING)

    def saved(self) -> dict[str, Any]:
        return self.setup.model_dump(include={"pin"}, exclude_none=True)

    def calibrate(self, dialogue: Dialogue) -> AnalogSetup:
        task = "press it and see that it closes"
        dialogue.show("check", task, lambda reading: "closed" if reading else "open", measures=False)
        return self.setup

    def emulate(self, level: float, pins: Pins) -> None:
        pins.set_switch(self.pin, level >= _CLOSED_FROM)

    @classmethod
    def sensed(cls, readings: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.where(readings >= _CLOSED_FROM * ONE, float(ONE), 0.0)
