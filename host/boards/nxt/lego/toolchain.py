"""The NXC compiler, for LEGO's standard NXT firmware."""

import struct
from dataclasses import replace
from pathlib import Path

from typing_extensions import override

from host.boards.base import Image, Toolchain
from host.boards.bricks.host_gcc import HOST_GCC, compile_for_host
from host.boards.tools import Tool
from host.codegen.c import slot_bytes
from host.codegen.firmware import Firmware
from host.support.errors import BadInput

NBC = Tool("nbc", "nbc")
STAND_INS = Path(__file__).with_name("stand_ins")
SOURCE, PROGRAM = "gapwalk.nxc", "gapwalk.rxe"

# The firmware keeps all of a running program's data in one pool. See c_cmd.c in LEGO's source.
_POOL_BYTES = 32_768
_HEADER = struct.Struct("<18xH14xH")  # an .rxe's header: the bytes of its variables and tables, and how many functions
_FUNCTION_BYTES = 28
# RAM used at run time: two full mailboxes, the strings that a frame passes through, spare array headers, and padding.
_RUNNING_BYTES = 1400


class Nbc(Toolchain):
    needed_tools = (NBC,)
    emulator_tools = (HOST_GCC,)

    @override
    def compile_image(self, firmware: Firmware, folder: Path) -> Image:
        _check_tables(firmware)
        NBC.run("-Z2", "-sm-", f"-O={PROGRAM}", SOURCE, folder=folder)
        program = (folder / PROGRAM).read_bytes()
        data_bytes, functions = _HEADER.unpack_from(program)
        ram_bytes = data_bytes + functions * _FUNCTION_BYTES + _empty_array_bytes(firmware) + _RUNNING_BYTES
        return Image(folder / PROGRAM, len(program), ram_bytes)

    @override
    def compile_for_emulator(self, firmware: Firmware, folder: Path) -> Image:
        """Build the same sources as C for this computer. The sizes are the real image's."""
        return replace(
            self.compile_image(firmware, folder), path=compile_for_host(STAND_INS / "nxc.h", [SOURCE], folder)
        )


def _check_tables(firmware: Firmware) -> None:
    """Refuse a network whose tables alone overfill the pool. nbc would take long, and let the sizes wrap at 64 kB."""
    network = firmware.controller.network
    # A term has a source, a weight and perhaps a gate. A parameter has its value, its lowest and its highest.
    table_bytes = 2 * ((3 if network.gates else 2) * network.term_count + 3 * len(network.parameters))
    if table_bytes > _POOL_BYTES:
        raise BadInput(
            f"The network's tables alone need {table_bytes:,} bytes of RAM and {firmware.target.name} has "
            f"{_POOL_BYTES:,}. Use a smaller network or a larger board."
        )


def _empty_array_bytes(firmware: Firmware) -> int:
    """Return the RAM of arrays with no initial values. They are empty in the file, and grow as the program starts."""
    controller, network = firmware.controller, firmware.controller.network
    network_numbers = len(network.parameters) + len(network.signal_names) + len(network.neurons) + len(network.gates)
    spare_counter_bytes = 0 if controller.body.counters else 4  # NXC has no empty array
    return 2 * network_numbers + firmware.slots * (slot_bytes(controller) + spare_counter_bytes)
