"""Giving each part of a robot its pins on a board."""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

from host.devices.base import Device
from host.hardware.bus_wiring import bus_pins
from host.hardware.chip_wiring import ANY_PIN, BUTTON, ChipWiring, Wire
from host.hardware.chips import USES_OF_VALUES, Use
from host.hardware.target import MOST_PCA9685S, Pins, Target
from host.support.errors import BadInput

PCA9685_CHANNELS = 16
_CHANNELS = [f"CH{number}" for number in range(MOST_PCA9685S * PCA9685_CHANNELS)]
_SCARCE = ("interrupt", "pwm")  # few pins can do these jobs, so they are handed out first
_JOBS = {
    "actuator": "a pin for an actuator",
    "analog": "an analogue input",
    "switch": "an input for a switch",
    "digital": "a digital pin",
    "pwm": "a pin with PWM",
    "interrupt": "a pin with an interrupt",
}
_PREFIX = re.compile(r"^(D|GP|GPIO)(?=[0-9])")  # on many boards, D2 is another name for 2


class _Need(NamedTuple):
    device: Device[Any]
    key: str  # of its setup
    job: str  # a list of the target's [pins]
    named: str  # the pin that the calibration gives, if any

    @property
    def use(self) -> Use:
        if self.device.drives(self.key):
            return "drive"
        return "analog" if self.job == "analog" else "interrupt" if self.job == "interrupt" else "read"


class Assignment(NamedTuple):
    pins: dict[str, dict[str, str]]  # for each device, the pin for each of its pin keys
    warnings: list[str]


def driver_channel(pin: str) -> int | None:
    """Return the number of a PCA9685's channel, counted on through further chips. None for a pin of the board."""
    return _CHANNELS.index(pin) if pin in _CHANNELS else None


def assign_pins(devices: Sequence[Device[Any]], target: Target, measures_battery: bool = False) -> Assignment:
    """Give each device its pins: from the target's lists, and then as its chip allows, if that is known."""
    if target.pins is None:
        return Assignment({}, [])
    needs = [
        _Need(device, key, job, (getattr(device.setup, key) or "").strip().upper())
        for device in devices
        for key, job in device.pin_lists.items()
    ]
    for device in devices:
        if device.setup.pin and not (device.pin_lists or device.bus):
            raise BadInput(f"{device.name} has no pin of its own. Remove that key from the calibration file.")
    own = [*_reserved(devices, needs, target, target.pins), *_wires_of_bus(devices, target)]
    battery = _boards_wires({"battery_pin": "the battery"}, target) if measures_battery else []
    _refuse_shared_pins([*own, *battery])
    users = {wire.pin: wire.user for wire in own}
    chosen: dict[_Need, str] = {}
    # Pins that the file names go first, so that the rest are handed out around them.
    for need in sorted(needs, key=lambda need: (not need.named, need.job not in _SCARCE)):
        chosen[need] = _choose(need, users, target, target.pins)
        users[chosen[need]] = need.device.name
    warnings = []
    if pinout := target.pinout:
        on_board = {need: pin for need, pin in chosen.items() if need.job != "actuator" or pin not in _CHANNELS}
        wires = {need: _wire(need, pin, target) for need, pin in on_board.items()}
        wiring = ChipWiring([*own, *wires.values()], pinout, target.pins.any_name)
        for wire in battery:  # last, so that turning it on moves no part
            wiring.take_named(wire)
        chosen |= {need: wiring.pins[wire] for need, wire in wires.items()}
        warnings = wiring.warnings
    assigned: dict[str, dict[str, str]] = {}
    for need, pin in chosen.items():
        assigned.setdefault(need.device.name, {})[need.key] = pin
    return Assignment(assigned, warnings)


def _reserved(devices: Sequence[Device[Any]], needs: Sequence[_Need], target: Target, pins: Pins) -> list[Wire]:
    """Return the wires of the button, and of the I2C bus if that is in use."""
    has_driver = pins.pca9685s or any(need.named in _CHANNELS for need in needs)
    users = {"button_pin": BUTTON}
    if has_driver or any(device.uses_i2c for device in devices):
        users |= {"sda_pin": "the I2C bus", "scl_pin": "the I2C bus"}
    return _boards_wires(users, target)


def _wires_of_bus(devices: Sequence[Device[Any]], target: Target) -> list[Wire]:
    bus = next((device.bus for device in devices if device.bus), None)
    uses: list[tuple[str, Use]] = [("TX", "drive"), ("RX", "read")]
    pins = zip(uses, bus_pins(bus, target) if bus else (), strict=False)
    return [Wire(f"the servo bus ({name})", use, pin, "the calibration file") for (name, use), pin in pins]


def _boards_wires(users: dict[str, str], target: Target) -> list[Wire]:
    """Return a wire for each of these keys that the target's [values] has."""
    return [
        Wire(user, USES_OF_VALUES[key], str(target.values[key]).upper(), f"values.{key} of target.toml")
        for key, user in users.items()
        if key in target.values
    ]


def _refuse_shared_pins(wires: Sequence[Wire]) -> None:
    """Raise BadInput if two wires have one pin. A bus's traffic would press the button, and so start the robot."""
    for first, second in combinations(wires, 2):
        if first.pin == second.pin:
            raise BadInput(
                f"Pin {first.pin} is used twice, for {first.user} and {second.user}. Move one in {first.named_in}."
            )


def _wire(need: _Need, pin: str, target: Target) -> Wire:
    user = need.device.name if need.key == "pin" else f"{need.device.name} ({need.key})"
    listed_in = f"pins.{need.job} of target.toml" if f"pins.{need.job}" in target.own_keys else ""
    return Wire(user, need.use, pin, "the calibration file" if need.named else listed_in, need.job == "pwm")


def _choose(need: _Need, users: dict[str, str], target: Target, pins: Pins) -> str:
    name, pin, choices = need.device.name, need.named, getattr(pins, need.job)
    takes_channel = need.job == "actuator" and "sda_pin" in target.values
    if takes_channel and pins.pca9685s:
        choices = _CHANNELS[: pins.pca9685s * PCA9685_CHANNELS]
    if not choices:
        raise BadInput(
            f"{target.name} cannot use {name}, which is of the kind {need.device.kind} and needs {_JOBS[need.job]}. "
            "Choose another target, or leave that part out."
        )
    if pin and pin in users:
        raise BadInput(f"Pin {pin} is used twice, for {users[pin]} and {name}. Move one in the calibration file.")
    if pin:
        is_allowed = pin in choices or pin in getattr(pins, need.job) or (takes_channel and pin in _CHANNELS)
        if not (is_allowed or target.chip or (pins.any_name and ANY_PIN.fullmatch(pin))):
            raise BadInput(
                f"{name} cannot be on pin {pin} of {target.name}: its `{need.key}` needs {_JOBS[need.job]}. "
                f"Choose one of {', '.join(choices)}."
            )
        return pin
    taken = users.keys() | {_PREFIX.sub("", pin) for pin in users}
    for pin in choices:
        if pin not in taken:
            return str(pin)
    if target.chip and f"pins.{need.job}" not in target.own_keys and not (takes_channel and pins.pca9685s):
        return ""  # the chip may have more pins than the list
    raise BadInput(
        f"{target.name} has no pin left for {name}: all {len(choices)} that could serve it are taken. Use a board with "
        f"more pins{', or put servos on a PCA9685, as the pins CH0 upward' if takes_channel else ''}."
    )
