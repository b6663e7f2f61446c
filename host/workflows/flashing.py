"""Putting a controller on a board, and checking that the board computes what the reference does."""

from contextlib import AbstractContextManager
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

from host.boards import known_builds
from host.boards.board import Board, open_board
from host.boards.emulation.robot import emulated_robot
from host.boards.verify import most_inputs
from host.boards.verify import verify as compare
from host.body.controller import Controller
from host.codegen.firmware import Firmware
from host.network.arithmetic import MAX_TICKS
from host.operator.base import Operator
from host.support.errors import BadInput, GapwalkError
from host.workflows.firmware import load_firmware

_STEPS_AFTER_FLASHING = 10


class Flashed(NamedTuple):
    """What `flash` returns."""

    board: str  # its title
    port: str
    emulated: bool
    flashed: bool  # False: it had this image already, and the sizes are None
    verified: bool  # False: the network has more than `most_inputs` inputs
    most_inputs: int
    build_id: int
    flash_bytes: int | None
    ram_bytes: int | None
    autostart: bool
    how_to_start: str


class Verified(NamedTuple):
    """What `verify` returns."""

    board: str
    emulated: bool
    steps: int
    signals: int  # how many outputs were compared in each step


def flash(
    controller: Controller | str | Path,
    target: str,
    port: str | None = None,
    *,
    calibration: str | Path | None = None,
    autostart: bool = False,
    force: bool = False,
    install_firmware: bool = False,
    operator: Operator | None = None,
) -> Flashed:
    """Build a controller's firmware, flash it unless the board has it already, and verify it."""
    operator = operator or Operator()
    firmware = load_firmware(controller, target, port, calibration, operator, autostart)
    with _open(firmware, port, operator) as board:
        unchanged = not (force or install_firmware) and board.is_flashed_with(firmware)
        image = None if unchanged else board.flash(firmware, install_firmware=install_firmware)
        verifiable = len(firmware.controller.network.inputs) <= most_inputs(board)
        if verifiable:
            compare(board, firmware.controller, _STEPS_AFTER_FLASHING)
    if board.emulator:
        known_builds.remember_emulated(firmware)
    return Flashed(
        board=board.title,
        port=board.port,
        emulated=board.emulated,
        flashed=not unchanged,
        verified=verifiable,
        most_inputs=most_inputs(board),
        build_id=firmware.build_id,
        flash_bytes=image.flash_bytes if image else None,
        ram_bytes=image.ram_bytes if image else None,
        autostart=firmware.autostart,
        how_to_start=firmware.how_to_start,
    )


def verify(
    controller: Controller | str | Path,
    target: str,
    port: str | None = None,
    *,
    steps: int = 100,
    calibration: str | Path | None = None,
    operator: Operator | None = None,
) -> Verified:
    """Compare the board's outputs with the reference, bit for bit, and raise if they differ. Nothing moves."""
    if not (isinstance(steps, Integral) and 1 <= steps <= MAX_TICKS):
        raise BadInput(f"The number of steps is {steps!r}. Give one from 1 to {MAX_TICKS:,}.")
    operator = operator or Operator()
    firmware = load_firmware(controller, target, port, calibration, operator)
    with _open(firmware, port, operator) as board:
        if board.emulator:
            board.flash(firmware)
        elif board.limits.takes_calibration and board.runner().greeting.build_id != firmware.build_id:
            raise GapwalkError(f"{board.title} has another build. {firmware.target.upload_advice}")
        compare(board, firmware.controller, steps)
    return Verified(board.title, board.emulated, steps, len(firmware.controller.network.outputs))


def _open(firmware: Firmware, port: str | None, operator: Operator) -> AbstractContextManager[Board]:
    """Open the board. Nothing will move, so an emulated one needs no plant."""
    target, body = firmware.target, firmware.controller.body
    return open_board(target, port, lambda: emulated_robot(target, body, firmware.calibration, None), operator)
