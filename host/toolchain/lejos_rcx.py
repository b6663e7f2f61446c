"""leJOS 3's linker, with the flags of its lejosjc and lejoslink scripts. Those need bash and an old JDK."""

import os
from pathlib import Path

from host.codegen.c import slot_count
from host.codegen.firmware import Firmware
from host.codegen.java import products, range_runs
from host.errors import BadInput
from host.link.rcx_framing import LEJOS_MAGIC
from host.target import Target
from host.toolchain import java
from host.toolchain.image import Image

PROGRAM = "gapwalk.bin"
LONGEST_ARRAY = 511
_ARRAY_HEADER_BYTES = 4
_RUNTIME_BYTES = 1250  # the main thread's stacks, the library's objects, and the buffers for frames


def find_home() -> Path:
    return java.find_lejos("LEJOS_HOME", "lib/classes.jar", "leJOS 3 for the RCX")


def check_tools(target: Target) -> None:
    java.check_jdk()
    find_home()


def check_emulator_tools(target: Target) -> None:
    java.check_jdk()


def compile_image(firmware: Firmware, folder: Path) -> Image:
    heap = _heap_bytes(firmware)
    home = find_home()
    java.JAVAC.run(*java.FLAGS, "-bootclasspath", home / "lib/classes.jar", *java.sources(firmware), folder=folder)
    jars = [*sorted(home.glob("3rdparty/lib/*.jar")), *sorted(home.glob("lib/*.jar"))]
    classes = os.pathsep.join([".", str(home / "lib/classes.jar")])
    linker = ("-cp", os.pathsep.join(map(str, jars)), "js.tinyvm.TinyVM", "--writeorder", "BE")
    java.JAVA.run(*linker, "--classpath", classes, "-o", PROGRAM, java.MAIN_CLASS, folder=folder)
    size = (folder / PROGRAM).stat().st_size
    return Image(folder / PROGRAM, size, size + heap, f"The RCX has no flash: RAM is the program and {heap:,} of heap.")


def compile_for_emulator(firmware: Firmware, folder: Path) -> Image:
    size = estimate_linked_bytes(firmware)
    used = size + _heap_bytes(firmware)
    path = java.pack_classes(firmware, folder, "rcx_lejos", LEJOS_MAGIC)
    return Image(path, size, used, "Class files for the emulator. The sizes are estimates for a linked image.")


def estimate_linked_bytes(firmware: Firmware) -> int:
    """Fitted to what the real linker makes of rovers, so that the emulator refuses what a brick would."""
    network = firmware.controller.network
    terms = sum(len(products(neuron.synapses)) for neuron in network.neurons)
    terms += sum(len(products(gate.terms)) for gate in network.gates)
    return 8270 + 8 * len(network.parameters) + 14 * terms + 11 * len(network.neurons) + 26 * len(range_runs(network))


def _heap_bytes(firmware: Firmware) -> int:
    """TinyVM frees nothing, and the program allocates only as it starts."""
    network, body = firmware.controller.network, firmware.controller.body
    if len(network.parameters) > LONGEST_ARRAY:
        raise BadInput(
            f"The network has {len(network.parameters):,} parameters, and an array on the RCX holds {LONGEST_ARRAY}. "
            "Use a smaller network, or an NXT."
        )
    slots = slot_count(firmware.controller, firmware.target)
    arrays = [2 * len(network.parameters)] * (slots + 1) + [4 * (4 + len(body.counters))] * slots + [4 * slots] * 2
    arrays += [4 * len(network.inputs), 4 * len(network.outputs), len(network.gates)]
    arrays += [2 * len(network.signal_names), 2 * len(network.neurons)]
    return _RUNTIME_BYTES + sum(_ARRAY_HEADER_BYTES + size for size in arrays)
