"""leJOS NXJ's own nxjc and nxjlink."""

import os
from pathlib import Path

from host.codegen.c import slot_count
from host.codegen.firmware import Firmware
from host.target import Target
from host.toolchain import java
from host.toolchain.image import Image
from host.toolchain.tools import run

PROGRAM = "gapwalk.nxj"
_MAGIC = b"\xf7\xca"
_RUNTIME_BYTES = 6000  # a generous guess at three threads' stacks and the links' buffers


def find_home() -> Path:
    return java.find_lejos("NXJ_HOME", "bin/nxjlink", "leJOS NXJ 0.9", "The target nxt-nxc needs none of it.")


def check_tools(target: Target) -> None:
    java.check_jdk()
    find_home()


def check_emulator_tools(target: Target) -> None:
    java.check_jdk()


def compile_image(firmware: Firmware, folder: Path) -> Image:
    check_tools(firmware.target)
    tools, suffix = find_home() / "bin", ".bat" if os.name == "nt" else ""
    run([tools / f"nxjc{suffix}", *java.FLAGS, *java.sources(firmware)], folder=folder)
    run([tools / f"nxjlink{suffix}", "-o", PROGRAM, java.MAIN_CLASS], folder=folder)
    return Image(folder / PROGRAM, (folder / PROGRAM).stat().st_size, _heap_bytes(firmware), "RAM is an estimate.")


def compile_for_emulator(firmware: Firmware, folder: Path) -> Image:
    path = java.pack_classes(java.compile_with_stand_ins(firmware, folder, "nxt_lejos"), folder, _MAGIC)
    return Image(path, path.stat().st_size, _heap_bytes(firmware), "Class files for the emulator.")


def _heap_bytes(firmware: Firmware) -> int:
    controller = firmware.controller
    each = 2 * len(controller.parameters) + 4 * len(controller.body.counters) + 32
    return _RUNTIME_BYTES + each * (slot_count(controller, firmware.target) + 1)
