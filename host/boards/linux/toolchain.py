"""Building the program for this computer, as it is or with stand-ins for its system calls."""

import re
import sys
from pathlib import Path

from typing_extensions import override

from host.boards.base import Image, Toolchain
from host.boards.linux.linux_helpers import CC_FLAGS, PROGRAM
from host.boards.tools import Tool
from host.codegen.firmware import Firmware
from host.support.errors import GapwalkError

CC = Tool("cc", "gcc libc6-dev")
SIZE = Tool("size", "binutils")
_REPLACED = ("open", "access", "close", "read", "pread", "write", "ioctl", "poll", "nanosleep", "clock_gettime")
# A fortified build would call those by other names.
WITH_STAND_INS = (
    "-U_FORTIFY_SOURCE",
    "-Wl," + ",".join(f"--wrap={name}" for name in _REPLACED),
    str(Path(__file__).with_name("stand_ins") / "system_calls.c"),
)
# An overflow or an index out of range ends the emulated program, where a real one would go on with a wrong value.
_STRICT = ("-O0", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")


class Cc(Toolchain):
    @override
    def check_tools(self) -> None:
        """`flash` builds on the robot, so another system needs no compiler."""
        if sys.platform == "linux":
            CC.find()

    @override
    def compile_image(self, firmware: Firmware, folder: Path) -> Image:
        if sys.platform != "linux":
            raise GapwalkError("Only Linux can build this program. `gapwalk flash` builds it on the robot.")
        return _compile(firmware, folder)

    @override
    def compile_for_emulator(self, firmware: Firmware, folder: Path) -> Image:
        return _compile(firmware, folder, *_STRICT, *WITH_STAND_INS)


def image_of(path: Path, printed: str) -> Image:
    """Read the sizes from what `size` printed, if it did."""
    found = re.search(r"^\s*(\d+)\s+(\d+)\s+(\d+)\s", printed, re.MULTILINE)
    code, data, zeroed = map(int, found.groups()) if found else (0, 0, 0)
    return Image(path, code + data, data + zeroed, "RAM leaves out the stack and the C library.")


def _compile(firmware: Firmware, folder: Path, *more: str) -> Image:
    CC.run(*CC_FLAGS, *more, "-o", PROGRAM, *firmware.sources(".c"), folder=folder)
    return image_of(folder / PROGRAM, SIZE.run(PROGRAM, folder=folder))
