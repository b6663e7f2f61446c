"""Building for the RCX with leJOS 3's linker.

The flags are those of its lejosjc and lejoslink scripts, which are not run because they need bash and an old JDK.
"""

import os
from pathlib import Path

from typing_extensions import override

from host.boards.base import Image
from host.boards.bricks import java
from host.boards.rcx.framing import LEJOS_MAGIC
from host.boards.rcx.lejos import tinyvm_costs
from host.boards.rcx.lejos.class_file import LDC_W, ClassFile
from host.boards.rcx.lejos.tinyvm_mistakes import as_on_tinyvm
from host.codegen.firmware import Firmware
from host.codegen.java import has_servos, products
from host.network.description import Network
from host.support.errors import BadInput

PROGRAM = "gapwalk.bin"
STAND_INS = Path(__file__).with_name("stand_ins")
LONGEST_ARRAY = 511
MARGIN_BYTES = 100
_RUNTIME_BYTES = 580  # the library's objects, and the buffers for frames
_TICK_OVERHEAD_MS = 12  # timing the tick, keeping its result, and leJOS's own methods
_ISQRT_ITERATIONS = 16


class RcxLejosToolchain(java.LejosToolchain):
    @override
    def find_home(self) -> Path:
        advice = "Its own build fails on a current JDK, and the target rcx-brickos does the same job with none of it."
        return java.find_lejos("LEJOS_HOME", "lib/classes.jar", "leJOS 3 for the RCX", advice)

    @override
    def compile_image(self, firmware: Firmware, folder: Path) -> Image:
        _check_array_lengths(firmware.controller.network)
        home = self.find_home()
        library = home / "lib/classes.jar"
        java.JAVAC.run(*java.FLAGS, "-bootclasspath", library, *firmware.sources(".java"), folder=folder)
        program = _read_program([(folder / name).read_bytes() for name in java.class_files(firmware)])
        jars = [*sorted(home.glob("3rdparty/lib/*.jar")), *sorted(home.glob("lib/*.jar"))]
        classes = os.pathsep.join([".", str(library)])
        linker = ("-cp", os.pathsep.join(map(str, jars)), "js.tinyvm.TinyVM", "--writeorder", "BE")
        java.JAVA.run(*linker, "--classpath", classes, "-o", PROGRAM, java.MAIN_CLASS, folder=folder)
        return _image(firmware, program, folder / PROGRAM, (folder / PROGRAM).stat().st_size, "")

    @override
    def compile_for_emulator(self, firmware: Firmware, folder: Path) -> Image:
        """Build class files that behave as on TinyVM. Their linked size is estimated, to refuse what a brick would."""
        _check_array_lengths(firmware.controller.network)
        classes = java.compile_with_stand_ins(firmware, folder, STAND_INS)
        own = java.class_files(firmware)
        program = _read_program([classes[name] for name in own])
        path = java.pack_classes(classes | {name: as_on_tinyvm(classes[name]) for name in own}, folder, LEJOS_MAGIC)
        return _image(
            firmware, program, path, program.linked_bytes(), " The emulator has no linker: sizes are estimates."
        )


def tick_milliseconds(program: tinyvm_costs.ProgramCosts, network: Network) -> int:
    """Estimate how long the RCX takes to sense, step, drive and count, if every branch and gate is taken."""
    sums = [*(gate.terms for gate in network.gates), *(neuron.synapses for neuron in network.neurons)]
    dots = sum(len(products(terms)) for terms in sums if terms)
    iterations = {
        "dot": network.term_count / max(dots, 1),
        "step": len(network.inputs),
        "rule_isqrt": _ISQRT_ITERATIONS,
    }
    instructions = program.instructions(("Body", "tick"), iterations)
    return _TICK_OVERHEAD_MS + round(instructions * tinyvm_costs.INSTRUCTION_MICROSECONDS / 1000)


def _image(firmware: Firmware, program: tinyvm_costs.ProgramCosts, path: Path, size: int, remark: str) -> Image:
    network = firmware.controller.network
    heap = _heap_bytes(firmware) + program.stack_bytes((java.MAIN_CLASS, "main")) + MARGIN_BYTES
    needed_ms = tick_milliseconds(program, network)
    note = f"The RCX has no flash: RAM is the program and {heap:,} of heap. A tick takes up to {needed_ms} ms.{remark}"
    warning = (
        f"A tick takes up to {needed_ms} ms on this RCX and tick_ms is {network.tick_ms}, so the robot may miss its "
        "deadlines and run slower than it evolved. Use a longer tick, a smaller network, or the target rcx-brickos."
    )
    return Image(path, size, size + heap, note, warning if needed_ms > network.tick_ms else "")


def _check_array_lengths(network: Network) -> None:
    for count, what in ((len(network.parameters), "parameters"), (len(network.signal_names), "signals")):
        if count > LONGEST_ARRAY:
            raise BadInput(
                f"The network has {count:,} {what}, and an array on the RCX holds {LONGEST_ARRAY}. "
                "Use a smaller network, or an NXT."
            )


def _read_program(class_files: list[bytes]) -> tinyvm_costs.ProgramCosts:
    program = tinyvm_costs.ProgramCosts(map(ClassFile, class_files))
    for name, each in program.classes.items():
        if any(instruction.opcode == LDC_W for method in each.methods for instruction in method.code):
            raise BadInput(
                f"The class {name} has more names and constants than leJOS for the RCX can link. "
                "Use fewer variables, or the target rcx-brickos."
            )
    return program


def _heap_bytes(firmware: Firmware) -> int:
    """Return the heap that the program's objects take. TinyVM frees nothing, but they are all made at the start."""
    network, body, slots = firmware.controller.network, firmware.controller.body, firmware.slots
    arrays = [2 * len(network.parameters)] * (slots + 1) + [4 * (4 + len(body.counters))] * slots + [4 * slots] * 2
    arrays += [4 * len(network.inputs), 4 * len(network.outputs), len(network.gates)]
    arrays += [2 * len(network.signal_names), 2 * len(network.neurons)]
    if has_servos(body):
        arrays += [4 * len(body.actuators)] * 4
    return _RUNTIME_BYTES + sum(tinyvm_costs.ARRAY_HEADER_BYTES + size for size in arrays)
