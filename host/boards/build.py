"""Building a firmware with its target's toolchain, and checking that it fits."""

from pathlib import Path

from host.boards.base import Image
from host.boards.catalog import toolchain_of
from host.codegen.c import recording_words, slot_bytes
from host.codegen.firmware import Firmware
from host.support.errors import BadInput


def build(firmware: Firmware, folder: Path, *, emulated: bool = False) -> Image:
    """Write the sources and compile them, with as many slots and as long a recording queue as fit.

    An image that cannot fit is refused.
    """
    target = firmware.target
    toolchain = toolchain_of(target)
    firmware.write(folder)
    image = (toolchain.compile_for_emulator if emulated else toolchain.compile_image)(firmware, folder)
    if not isinstance(image, Image):
        raise BadInput(f"{type(toolchain).__name__} returned {image!r:.60}. It must return a host.api.Image.")
    if target.memory is not None:
        excess, slots = image.ram_bytes - target.memory.ram_bytes, firmware.slots
        if excess > 0 and slots > 1:
            fewer = slots - max(excess // slot_bytes(firmware.controller), 1)
            return build(firmware.with_limits(slots=max(fewer, 1)), folder, emulated=emulated)
        queue_bytes = 2 * recording_words(firmware.controller, target)
        if queue_bytes and (excess > 0 or image.flash_bytes > target.memory.flash_bytes):
            shorter = max(queue_bytes - excess, 0) if excess > 0 else 0
            return build(firmware.with_limits(recording_bytes=shorter), folder, emulated=emulated)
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
