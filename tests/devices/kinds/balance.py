"""A sensor with a sign, on two pins: how much brighter its first eye is than its second."""

from host.devices.base import FULL_READING, Levels, SensorDevice, Setup
from host.network.arithmetic import ONE


class BalanceSetup(Setup):
    other_pin: str | None = None
    full_difference: int = 400


class Balance(SensorDevice):
    kind = "balance"
    setup_type = BalanceSetup
    pin_lists = {"pin": "analog", "other_pin": "analog"}
    span = (-ONE, ONE)

    @property
    def levels(self):
        return Levels(0, self.setup.full_difference)

    def calibrate(self, dialogue):
        dialogue.show("lit", "light its first eye")
        return self.setup.model_copy(update={"full_difference": dialogue.reading()})

    def emulate(self, level, pins):
        middle = FULL_READING // 2
        pins.set_reading(self.pin, middle + level * self.setup.full_difference)
        pins.set_reading(self.setup.other_pin, middle)
