"""A robot's wiring, as the rows of a table."""

from typing import NamedTuple

from host.codegen.firmware import Firmware
from host.codegen.wiring import Wiring


class Wire(NamedTuple):
    part: str
    kind: str
    pins: str


def wires_of(firmware: Firmware) -> list[Wire]:
    target, calibration = firmware.target, firmware.calibration
    devices, wires = firmware.devices, []
    for part in devices.parts:
        keys = part.pin_lists or ["pin"] * len(part.pins)  # a bus servo's pin is its id
        named = (pin if key == "pin" else f"{key} {pin}" for key, pin in zip(keys, part.pins, strict=True))
        wires.append(Wire(part.name, part.kind.replace("_", " "), ", ".join(named) or "I2C" * part.uses_i2c))
    if "button_pin" not in target.values:  # a brick has its button and its battery built in
        return wires
    wiring = Wiring(devices, target)
    wires.append(Wire("start and stop button", "switch to ground", wiring.values.button_pin))
    if wiring.bus:
        wires.append(Wire("servo bus", "TX, RX, through a half-duplex adapter", ", ".join(wiring.bus_pins) or "USB"))
    if wiring.uses_i2c:
        wires.append(Wire("I2C bus", "SDA, SCL", f"{wiring.values.sda_pin}, {wiring.values.scl_pin}"))
    if calibration.measures_battery(wiring.values.battery_pin):
        wires.append(Wire("battery", "through a divider", wiring.values.battery_pin))
    return wires
