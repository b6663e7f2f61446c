"""Building with leJOS NXJ's own nxjc and nxjlink."""

import os
from pathlib import Path

from typing_extensions import override

from host.boards.base import Image
from host.boards.bricks import java
from host.boards.tools import run
from host.codegen.firmware import Firmware

PROGRAM = "gapwalk.nxj"
STAND_INS = Path(__file__).with_name("stand_ins")
_MAGIC = b"\xf7\xca"
_RUNTIME_BYTES = 11_000  # three threads' stacks and the links' buffers, as on NXJ's VM built for a PC


class NxtLejosToolchain(java.LejosToolchain):
    @override
    def find_home(self) -> Path:
        return java.find_lejos("NXJ_HOME", "bin/nxjlink", "leJOS NXJ 0.9", "The target nxt-nxc needs none of it.")

    @override
    def compile_image(self, firmware: Firmware, folder: Path) -> Image:
        self.check_tools()
        tools, suffix = self.find_home() / "bin", ".bat" if os.name == "nt" else ""
        run([tools / f"nxjc{suffix}", *java.FLAGS, *firmware.sources(".java")], folder=folder)
        run([tools / f"nxjlink{suffix}", "-o", PROGRAM, java.MAIN_CLASS], folder=folder)
        return Image(folder / PROGRAM, (folder / PROGRAM).stat().st_size, _heap_bytes(firmware), "RAM is an estimate.")

    @override
    def compile_for_emulator(self, firmware: Firmware, folder: Path) -> Image:
        path = java.pack_classes(java.compile_with_stand_ins(firmware, folder, STAND_INS), folder, _MAGIC)
        return Image(path, path.stat().st_size, _heap_bytes(firmware), "Class files for the emulator.")


def _heap_bytes(firmware: Firmware) -> int:
    controller = firmware.controller
    each = 2 * len(controller.parameters) + 4 * len(controller.body.counters) + 32
    return _RUNTIME_BYTES + each * (firmware.slots + 1)
