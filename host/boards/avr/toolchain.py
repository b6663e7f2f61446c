"""Building for an AVR with avr-gcc, using the same flags as the generated Makefile."""

from pathlib import Path

import bincopy
from typing_extensions import override

from host.boards.avr.avr_helpers import board_of
from host.boards.avr.stack import deepest_stack
from host.boards.base import Image, Toolchain
from host.boards.tools import Tool
from host.codegen.firmware import Firmware
from host.support.errors import BadInput
from host.support.files import Model

GCC = Tool("avr-gcc", "gcc-avr avr-libc")
OBJCOPY = Tool("avr-objcopy", "binutils-avr")
OBJDUMP = Tool("avr-objdump", "binutils-avr")
SIZE = Tool("avr-size", "binutils-avr")
ELF, HEX = "firmware.elf", "firmware.hex"
_MONITOR_CALL = b"!!!"
# The linker's "does not fit" error gives no sizes, so it is given ample room, and `build` checks the fit instead.
_ROOM = ("-Wl,--defsym=__TEXT_REGION_LENGTH__=1024K", "-Wl,--defsym=__DATA_REGION_LENGTH__=0xfe00")


class Options(Model):
    """The keys of the target's [toolchain] table."""

    flags: tuple[str, ...]
    bootloader_has_monitor: bool


class AvrGcc(Toolchain):
    needed_tools = (GCC, OBJCOPY, OBJDUMP, SIZE)

    @override
    def compile_image(self, firmware: Firmware, folder: Path) -> Image:
        options = self.checked_options(Options)
        board = board_of(self.target)
        chip = (f"-mmcu={board.mcu}", f"-DF_CPU={board.clock_hz}UL")
        GCC.run(*chip, *options.flags, *_ROOM, "-o", ELF, *firmware.sources(".c"), folder=folder)
        OBJCOPY.run("-O", "ihex", "-R", ".eeprom", ELF, HEX, folder=folder)
        if options.bootloader_has_monitor:
            _refuse_monitor_call(folder / HEX)
        code, data, zeroed = map(int, SIZE.run(ELF, folder=folder).splitlines()[1].split()[:3])
        stack = deepest_stack(OBJDUMP.run("-d", ELF, folder=folder))
        return Image(folder / HEX, code + data, data + zeroed + stack, f"RAM includes {stack} bytes for the stack.")


def _refuse_monitor_call(path: Path) -> None:
    address = bincopy.BinFile(str(path)).as_binary().find(_MONITOR_CALL)
    if address >= 0:
        path.unlink()
        raise BadInput(
            f"The image has three 0x21 bytes in a row at {address:#x}, which hangs older Mega bootloaders. Change "
            "that text or table, or, if your bootloader is recent, set toolchain.bootloader_has_monitor = false in "
            "a target of your own."
        )
