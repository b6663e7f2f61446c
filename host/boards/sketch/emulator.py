"""The sketch in simavr: on an Uno if the target names one, and otherwise on a Mega."""

from contextlib import AbstractContextManager
from typing import NamedTuple

from typing_extensions import override

from host.boards.base import EmulatedBoard, Emulator
from host.boards.catalog import emulator_of, toolchain_of
from host.boards.emulation.robot import EmulatedRobot
from host.boards.sketch.sketch_helpers import board_of
from host.codegen.wiring import BoardValues
from host.hardware.target import Target, load_target


class Avr(NamedTuple):
    fqbn: str
    target: str  # whose emulator and flasher serve


def emulated_board(target: Target) -> Avr:
    is_uno = board_of(target).board.startswith(("arduino:avr:uno", "arduino:avr:nano"))
    return Avr("arduino:avr:uno", "uno") if is_uno else Avr("arduino:avr:mega:cpu=atmega2560", "mega2560")


def emulated_target(target: Target) -> Target:
    """Return that board's own target, with the button, the battery and the servo drivers where the sketch has them."""
    avr = load_target(emulated_board(target).target)
    wiring = board_of(target).model_dump(include=set(BoardValues.model_fields))
    return avr.model_copy(update={"values": avr.values | wiring})


class SketchInSimavr(Emulator):
    @override
    def check_tools(self) -> None:
        toolchain_of(self.target).check_emulator_tools()
        emulator_of(emulated_target(self.target)).check_tools()

    @override
    def start(self, robot: EmulatedRobot) -> AbstractContextManager[EmulatedBoard]:
        return emulator_of(emulated_target(self.target)).start(robot)
