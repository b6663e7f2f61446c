"""Debian's H8/300 compiler and brickOS, run through the generated Makefile."""

import os
import struct
import zlib
from dataclasses import replace
from pathlib import Path

from typing_extensions import override

from host.boards.base import Image, Toolchain
from host.boards.bricks.host_gcc import HOST_GCC, compile_for_host
from host.boards.rcx.brickos.brickos_helpers import SENDER_STACK_BYTES
from host.boards.tools import Tool
from host.codegen.firmware import Firmware
from host.support.errors import BadInput, GapwalkError

MAKE = Tool("make", "make")
CROSS_TOOLS = {
    "CC": Tool("h8300-hms-gcc", "gcc-h8300-hms"),
    "LD": Tool("h8300-hms-ld", "binutils-h8300-hms"),
    "OBJCOPY": Tool("h8300-hms-objcopy", "binutils-h8300-hms"),
}
STAND_INS = Path(__file__).with_name("stand_ins")
PREFIX_VARIABLE = "GAPWALK_BRICKOS"
KERNEL = "lib/brickos/brickOS.srec"
PROGRAM = "gapwalk.lx"
# An executable's header, as in util/dll-src/lx.c: a magic string, and the bytes of code, data, zeroed data and stack.
# The version and base before them, and the entry and the count of relocations after them, are skipped.
_LX_HEADER = struct.Struct(">8s4x4H4x")
_TASKS_BYTES = 160  # the kernel's records of two tasks, and its copy of a reply


def find_brickos() -> Path:
    """Return the folder that brickOS is installed under."""
    prefix = Path(os.environ.get(PREFIX_VARIABLE, "/usr")).absolute()
    if not (prefix / KERNEL).is_file():
        raise GapwalkError(
            f"brickOS was not found: there is no {prefix / KERNEL}. Install it (on Debian: sudo apt-get install "
            f"brickos), or set {PREFIX_VARIABLE} to the folder that it is installed under."
        )
    return prefix


class BrickosToolchain(Toolchain):
    needed_tools = (MAKE, *CROSS_TOOLS.values())
    emulator_tools = (HOST_GCC,)

    @override
    def check_tools(self) -> None:
        find_brickos()
        super().check_tools()

    @override
    def compile_image(self, firmware: Firmware, folder: Path) -> Image:
        tools = [f"{variable}={os.path.abspath(tool.find())}" for variable, tool in CROSS_TOOLS.items()]
        try:
            MAKE.run("--always-make", "--silent", f"BRICKOS={find_brickos()}", *tools, PROGRAM, folder=folder)
        except GapwalkError as error:
            if "region ram" not in str(error):
                raise
            raise BadInput(
                "The program is larger than all of the RAM that brickOS leaves on an RCX. Use a smaller network."
            ) from error
        _, code, data, zeroed, stack = _LX_HEADER.unpack_from((folder / PROGRAM).read_bytes())
        stored = code + data
        stacks = stack + SENDER_STACK_BYTES + _TASKS_BYTES
        # The kernel keeps a second copy of the data, to start the program again.
        used = stored + data + zeroed + stacks
        return Image(
            folder / PROGRAM, stored, used, f"The RCX has no flash: RAM includes code, and {stacks} for tasks."
        )

    @override
    def compile_for_emulator(self, firmware: Firmware, folder: Path) -> Image:
        """Build the same sources for this computer, packed into a program's place. The sizes are the real image's."""
        real = self.compile_image(firmware, folder)
        program = compile_for_host(STAND_INS / "brickos.h", [STAND_INS / "brickos.c", *firmware.sources(".c")], folder)
        path = folder / "emulated.lx"
        code = zlib.compress(program.read_bytes())
        path.write_bytes(_LX_HEADER.pack(b"brickOS", len(code), 0, 0, 0) + code)  # dll sends this unchanged
        return replace(real, path=path)
