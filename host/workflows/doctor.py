"""Checking that this computer can build for a target, flash it, emulate it and reach it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from host.boards import ports
from host.boards.base import Link
from host.boards.catalog import flasher_of, link_of, toolchain_of
from host.boards.emulation.launch import usable_emulator
from host.camera.settings import CameraSettings
from host.hardware.target import Target, load_target, target_names
from host.link import serial_port
from host.support.errors import BadInput, GapwalkError


class Check(NamedTuple):
    """One line of what `gapwalk doctor` prints."""

    subject: str  # a target, or "computer"
    check: str
    state: Literal["ok", "note", "problem"]
    text: str = ""  # the cause and the remedy


def diagnose(target: str | None, camera: str | None, picture: Path) -> list[Check]:
    """Check this computer, and the given target and camera. With neither, check every target."""
    findings = [*examine_computer(), *(finding for each in _targets(target, camera) for finding in examine(each))]
    return [*findings, _examine_camera(camera, picture)] if camera or not target else findings


def examine(target: Target) -> Iterator[Check]:
    """Check the tools for each role that the target has, and each port that could be its board."""
    if target.toolchain is not None:
        yield _try(target, "build", toolchain_of(target).check_tools)
    if target.flash is not None:
        yield _try(target, "flash", flasher_of(target).check_tools)
    if target.emulator is not None:
        yield _examine_emulator(target)
    if target.link is None:
        return
    link = link_of(target)
    try:
        link.check_tools()
        matches = link.find_ports()
    except GapwalkError as error:
        yield Check(target.name, "port", "problem", str(error))
        return
    if not matches:
        yield Check(target.name, "port", "note", "None has its USB id. Plug it in, or name its port with --port.")
    for port in matches:
        yield _try(target, f"port {port}", partial(_check_port, link, port))


def examine_computer() -> Iterator[Check]:
    """Check what does not depend on a target: the serial ports' permissions, and brltty."""
    for port, usb_id in sorted(serial_port.usb_serial_ports().items()):
        try:
            serial_port.check_permission(port)
            yield Check("computer", f"port {port}", "ok", f"USB id {usb_id}")
        except GapwalkError as error:
            yield Check("computer", f"port {port}", "problem", str(error))
    if serial_port.brltty_is_running():
        yield Check("computer", "brltty", "problem", serial_port.BRLTTY_ADVICE)
    else:
        yield Check("computer", "brltty", "ok", "not running")


def udev_rules(target: str | None) -> str:
    """Return the text of a udev file that lets an ordinary user open this target's boards, or every target's."""
    usb_ids = sorted({usb_id.lower() for each in _targets(target) for usb_id in each.usb_ids})
    rule = (
        'SUBSYSTEMS=="usb", ATTRS{{idVendor}}=="{}", ATTRS{{idProduct}}=="{}", GROUP="dialout", MODE="0660", '
        'TAG+="uaccess", ENV{{ID_MM_DEVICE_IGNORE}}="1"'
    )
    header = "# Save as /etc/udev/rules.d/70-gapwalk.rules, run `sudo udevadm control --reload`, and plug in again."
    return "\n".join([header, *(rule.format(*usb_id.split(":")) for usb_id in usb_ids)])


def _targets(name: str | None, camera: str | None = None) -> list[Target]:
    return [load_target(each) for each in ([name] if name else [] if camera else target_names())]


def _examine_camera(source: str | None, picture: Path) -> Check:
    if source is None:  # a camera is never switched on unasked
        return Check("camera", "view", "note", "`gapwalk doctor --camera 0` saves a picture of what a webcam sees.")
    try:
        from host.camera.check import check_camera  # needs OpenCV

        return Check("camera", "view", "ok", check_camera(CameraSettings(source), picture))
    except GapwalkError as error:
        return Check("camera", "view", "problem", str(error))


def _examine_emulator(target: Target) -> Check:
    try:
        emulator = usable_emulator(target)
    except BadInput:
        raise
    except GapwalkError as error:
        return Check(target.name, "emulate", "note", str(error))  # only a note, since the user cannot fix it
    return _try(target, "emulate", emulator.check_tools)


def _check_port(link: Link, port: str) -> None:
    with ports.claimed(link, port):
        link.check_port(port)


def _try(target: Target, check: str, attempt: Callable[[], None]) -> Check:
    try:
        attempt()
    except ports.PortClaimed:
        return Check(target.name, check, "note", "Another gapwalk is using it, so it was not checked.")
    except GapwalkError as error:
        return Check(target.name, check, "problem", str(error))
    except OSError as error:
        return Check(target.name, check, "problem", f"{error}. Set XDG_CACHE_HOME to a folder that can be written.")
    return Check(target.name, check, "ok")
