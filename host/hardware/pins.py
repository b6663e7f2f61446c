"""Giving each part of a robot its pins on a board."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from host.devices.base import Device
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
_ANY_PIN = re.compile(r"(?!CH)([A-Z]{1,4}_?)?(0|[1-9][0-9]?)")  # as 7, A0 or PB12; it goes into the source as it is
_PREFIX = re.compile(r"^(D|GP|GPIO)(?=[0-9])")  # on many boards, D2 is another name for 2


class _Need(NamedTuple):
    device: Device[Any]
    key: str  # of its setup
    job: str  # a list of the target's [pins]
    named: str  # the pin that the calibration gives, if any


def driver_channel(pin: str) -> int | None:
    """Return the number of a PCA9685's channel, counted on through further chips. None for a pin of the board."""
    return _CHANNELS.index(pin) if pin in _CHANNELS else None


def assign_pins(devices: Sequence[Device[Any]], target: Target) -> dict[str, dict[str, str]]:
    """For each device, the pin for each of its pin keys."""
    if target.pins is None:
        return {}
    needs = [
        _Need(device, key, job, (getattr(device.setup, key) or "").strip().upper())
        for device in devices
        for key, job in device.pin_lists.items()
    ]
    for device in devices:
        if device.setup.pin and not device.pin_lists:
            raise BadInput(f"{device.name} has no pin of its own. Remove that key from the calibration file.")
    assigned: dict[str, dict[str, str]] = {}
    users = _reserved(devices, needs, target, target.pins)
    # Pins that the file names go first, so that the rest are handed out around them.
    for need in sorted(needs, key=lambda need: (not need.named, need.job not in _SCARCE)):
        pin = _choose(need, users, target, target.pins)
        users[pin] = need.device.name
        assigned.setdefault(need.device.name, {})[need.key] = pin
    return assigned


def _reserved(devices: Sequence[Device[Any]], needs: Sequence[_Need], target: Target, pins: Pins) -> dict[str, str]:
    """Return the pins that the board itself uses, each with its user."""
    has_driver = pins.pca9685s or any(need.named in _CHANNELS for need in needs)
    users = {"button_pin": "the stop button"}
    if has_driver or any(device.uses_i2c for device in devices):
        users |= {"sda_pin": "the I2C bus", "scl_pin": "the I2C bus"}
    return {str(target.values[key]).upper(): user for key, user in users.items() if key in target.values}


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
    if pin in users:
        raise BadInput(f"Pin {pin} is used twice, for {users[pin]} and {name}. Move one in the calibration file.")
    if pin:
        is_allowed = pin in choices or pin in getattr(pins, need.job) or (takes_channel and pin in _CHANNELS)
        if not (is_allowed or (pins.any_name and _ANY_PIN.fullmatch(pin))):
            raise BadInput(
                f"{name} cannot be on pin {pin} of {target.name}: its `{need.key}` needs {_JOBS[need.job]}. "
                f"Choose one of {', '.join(choices)}."
            )
        return pin
    taken = users.keys() | {_PREFIX.sub("", pin) for pin in users}
    for pin in choices:
        if pin not in taken:
            return str(pin)
    raise BadInput(
        f"{target.name} has no pin left for {name}: all {len(choices)} that could serve it are taken. Use a board with "
        f"more pins{', or put servos on a PCA9685, as the pins CH0 upward' if takes_channel else ''}."
    )
