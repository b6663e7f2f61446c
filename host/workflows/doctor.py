"""Checking that this computer can build for a target, flash it, emulate it and reach it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from host.boards import ports
from host.boards.base import Link
from host.boards.board import is_emulated, open_board
from host.boards.bus_check import examine_bus
from host.boards.catalog import flasher_of, link_of, toolchain_of
from host.boards.emulation.launch import usable_emulator
from host.boards.emulation.robot import emulated_robot
from host.camera.settings import CameraSettings
from host.codegen.firmware import Firmware, generate
from host.hardware.target import Target, load_target, target_names
from host.link import serial_port
from host.operator.base import Operator
from host.support.errors import BadInput, GapwalkError


class Check(NamedTuple):
    """One line of what `gapwalk doctor` prints."""

    subject: str  # a target, or "computer"
    check: str
    state: Literal["ok", "note", "problem"]
    text: str = ""  # the cause and the remedy


def diagnose(
    target: str | None,
    port: str | None,
    robot: str | Path | None,
    calibration: str | Path | None,
    operator: Operator,
    camera: str | None = None,
    picture: Path = Path(),
) -> list[Check]:
    """Check this computer, and the given target and camera. With neither, check every target.

    With a port, check the board there too. With a robot, check what that needs, and its bus servos.
    """
    if (port or robot or calibration) and not target:
        raise BadInput("--port, --robot and --calibration are about one board. Name it with --target.")
    if calibration and not robot:
        raise BadInput("A calibration is of one robot. Name that with --robot: a preset, an experiment or a run.")
    findings = [*examine_computer(), *(finding for each in _targets(target, camera) for finding in examine(each, port))]
    if target and (port or robot):
        firmware = _firmware_of(robot, target, port, calibration, operator) if robot else None
        findings += examine_board(load_target(target), port, firmware, operator)
    return [*findings, _examine_camera(camera, picture)] if camera or not target else findings


def examine(target: Target, port: str | None = None) -> Iterator[Check]:
    """Check the tools for each role that the target has, and its port, or each that could be its board."""
    if target.toolchain is not None:
        yield _try(target, "build", toolchain_of(target).check_tools)
    if target.flash is not None:
        yield _try(target, "flash", flasher_of(target).check_tools)
    if target.emulator is not None:
        yield _examine_emulator(target)
    if target.link is None or is_emulated(port):
        return
    link = link_of(target)
    try:
        link.check_tools()
        matches = [port] if port else link.find_ports()
    except GapwalkError as error:
        yield Check(target.name, "port", "problem", str(error))
        return
    if not matches:
        advice = link.port_advice or "None has its USB id. Plug it in, or name its port with --port."
        yield Check(target.name, "port", "note", advice)
    for each in matches:
        yield _try(target, f"port {each}", partial(_check_port, link, each))


def examine_board(target: Target, port: str | None, firmware: Firmware | None, operator: Operator) -> list[Check]:
    """Check what the board itself needs, and then which servos answer on the firmware's bus. Nothing moves."""
    findings = list(link_of(target).examine(port, firmware)) if port and not is_emulated(port) else []
    checks = [Check(target.name, *each) for each in findings]
    if not (firmware and firmware.devices.bus) or any(each.state == "problem" for each in findings):
        return checks
    robot = partial(emulated_robot, target, firmware.controller.body, firmware.calibration, None)
    try:
        with open_board(target, port, robot, operator) as board:
            if board.emulator:
                board.flash(firmware)
            return checks + [Check(target.name, *each) for each in examine_bus(board, firmware)]
    except GapwalkError as error:
        return [*checks, Check(target.name, "servos", "problem", str(error))]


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


def _firmware_of(
    robot: str | Path, target: str, port: str | None, calibration: str | Path | None, operator: Operator
) -> Firmware:
    # These are slow to import, and most checks need no robot.
    from host.experiments.experiment import load_experiment
    from host.robots.catalog import load_robot
    from host.runs.calibrations import choose_calibration
    from host.trials.board_settings import BoardSettings
    from host.trials.connection import idle_controller

    experiment, board_kind = load_experiment(robot), load_target(target)
    controller = idle_controller(experiment, load_robot(experiment.robot))
    settings = BoardSettings(target, port, calibration)
    chosen = choose_calibration(settings, controller.body, board_kind, operator, Path(robot))
    return generate(controller, board_kind, chosen.calibration)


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
