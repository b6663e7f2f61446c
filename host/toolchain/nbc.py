"""The NXC compiler, for LEGO's standard NXT firmware."""

import struct
from dataclasses import replace
from pathlib import Path

from host.codegen.firmware import Firmware
from host.target import Target
from host.toolchain.image import Image
from host.toolchain.stand_ins import HOST_GCC, compile_for_host
from host.toolchain.tools import Tool

NBC = Tool("nbc", "nbc")
SOURCE, PROGRAM = "gapwalk.nxc", "gapwalk.rxe"
_DATA_BYTES = struct.Struct("<18xH")  # in an .rxe's header: its variables, as the program starts


def check_tools(target: Target) -> None:
    NBC.find()


def check_emulator_tools(target: Target) -> None:
    NBC.find()
    HOST_GCC.find()


def compile_image(firmware: Firmware, folder: Path) -> Image:
    NBC.run("-Z2", "-sm-", f"-O={PROGRAM}", SOURCE, folder=folder)
    program = (folder / PROGRAM).read_bytes()
    controller, runner = firmware.controller, firmware.target.runner
    assert runner is not None
    # nbc leaves arrays with no values empty in the file, and sizes them as the program starts.
    slots = (runner.slots + 1) * (2 * len(controller.parameters) + 4 * len(controller.body.counters) + 16)
    return Image(folder / PROGRAM, len(program), _DATA_BYTES.unpack_from(program)[0] + slots)


def compile_for_emulator(firmware: Firmware, folder: Path) -> Image:
    """The same sources built as C for this machine. The sizes are the real image's."""
    return replace(compile_image(firmware, folder), path=compile_for_host("nxc.h", [SOURCE], folder))
