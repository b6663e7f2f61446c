"""Building a firmware with its target's toolchain module, which gives

compile_image(firmware, folder) -> Image      the sources are already in `folder`
check_tools(target) -> None                   raises GapwalkError, with the remedy, for what is missing
"""

from dataclasses import dataclass
from pathlib import Path

from host.codegen.c import slot_bytes
from host.codegen.firmware import Firmware
from host.errors import BadInput


@dataclass(frozen=True)
class Image:
    path: Path
    flash_bytes: int
    ram_bytes: int
    note: str = ""  # how to read the sizes
    warning: str = ""  # why the image may not work well


def build(firmware: Firmware, folder: Path, *, emulated: bool = False) -> Image:
    """Write the sources and compile them, with as many slots as fit. An image that cannot fit is refused.

    A toolchain whose real image our emulator cannot run also has `compile_for_emulator`.
    """
    target = firmware.target
    toolchain = target.module("toolchain")
    compile_image = toolchain.compile_image
    if emulated:
        compile_image = getattr(toolchain, "compile_for_emulator", compile_image)
    firmware.write(folder)
    image: Image = compile_image(firmware, folder)
    if target.memory is not None:
        excess, slots = image.ram_bytes - target.memory.ram_bytes, firmware.slots
        if excess > 0 and slots > 1:
            fewer = slots - max(excess // slot_bytes(firmware.controller), 1)
            return build(firmware.with_slots(max(fewer, 1)), folder, emulated=emulated)
        for kind, used, available in (
            ("flash", image.flash_bytes, target.memory.flash_bytes),
            ("RAM", image.ram_bytes, target.memory.ram_bytes),
        ):
            if used > available:
                raise BadInput(
                    f"The program needs {used:,} bytes of {kind} and {target.name} has {available:,}. "
                    "Use a smaller network or a larger board."
                )
    return image
