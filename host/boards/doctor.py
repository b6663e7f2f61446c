"""Checking that this computer can build for a target, flash it, emulate it and reach it."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from host.boards import ports
from host.errors import GapwalkError
from host.link import serial_port
from host.target import Role, Target

_JOBS: dict[Role, str] = {"toolchain": "build", "flash": "flash", "emulators": "emulate"}


class Check(NamedTuple):
    subject: str  # a target, or "computer"
    check: str
    state: Literal["ok", "note", "problem"]
    text: str = ""  # the cause and the remedy


def examine(target: Target) -> Iterator[Check]:
    for role, job in _JOBS.items():
        if getattr(target, role) is not None:
            yield _try(target, job, partial(target.module(role).check_tools, target))
    if target.link is None:
        return
    try:
        matches = ports.matching_ports(target)
    except GapwalkError as error:
        yield Check(target.name, "port", "problem", str(error))
        return
    if not matches:
        yield Check(target.name, "port", "note", "None has its USB id. Plug it in, or name its port with --port.")
    for port in matches:
        yield _try(target, f"port {port}", partial(_check_port, target, port))


def examine_computer() -> Iterator[Check]:
    for port, usb_id in sorted(ports.serial_ports().items()):
        try:
            _check_permission(port)
            yield Check("computer", f"port {port}", "ok", f"USB id {usb_id}")
        except GapwalkError as error:
            yield Check("computer", f"port {port}", "problem", str(error))
    if serial_port.brltty_is_running():
        yield Check("computer", "brltty", "problem", serial_port.BRLTTY_ADVICE)
    else:
        yield Check("computer", "brltty", "ok", "not running")


def udev_rules(targets: Iterable[Target]) -> str:
    usb_ids = sorted({usb_id.lower() for target in targets for usb_id in target.usb_ids})
    rule = (
        'SUBSYSTEMS=="usb", ATTRS{{idVendor}}=="{}", ATTRS{{idProduct}}=="{}", GROUP="dialout", MODE="0660", '
        'TAG+="uaccess", ENV{{ID_MM_DEVICE_IGNORE}}="1"'
    )
    header = "# Save as /etc/udev/rules.d/70-gapwalk.rules, run `sudo udevadm control --reload`, and plug in again."
    return "\n".join([header, *(rule.format(*usb_id.split(":")) for usb_id in usb_ids)])


def _check_port(target: Target, port: str) -> None:
    # Opening a serial port would reset an Arduino, so only links that offer it are asked to.
    check = getattr(target.module("link"), "check_port", None)
    if check is None:
        _check_permission(port)
    else:
        with ports.claimed(port):
            check(port)


def _check_permission(port: str) -> None:
    if os.path.exists(port) and not os.access(port, os.R_OK | os.W_OK):
        raise serial_port.no_permission(port)


def _try(target: Target, check: str, attempt: Callable[[], None]) -> Check:
    try:
        attempt()
    except ports.PortClaimed:
        return Check(target.name, check, "note", "Another gapwalk is using it, so it was not checked.")
    except GapwalkError as error:
        return Check(target.name, check, "problem", str(error))
    return Check(target.name, check, "ok")
