"""Target `arduino`: the IDE's own builder finds the library and compiles the example, which then runs in simavr."""

import subprocess
from itertools import islice

import numpy as np

from host.boards.tools import run
from host.network.reference import Reference
from host.robots.catalog import preset_robot
from tests.codegen.c_support import serial_lines
from tests.codegen.test_c_library import pulses
from tests.support import gapwalk_in_process as gapwalk
from tests.support import random_controller

BUILDER = ["arduino-builder", "-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"]
# Without this, Debian 12's core fails to compile, whatever the sketch.
CORE_REPAIR = "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"


def test_the_example_builds_for_an_uno_checks_itself_and_prints_the_references_pulses(tmp_path):
    controller = random_controller(preset_robot("octopod"), "octopod").model_copy(update={"name": "*/\nname=Zoë"})
    controller.save(tmp_path / "best.json")
    library, built = tmp_path / "libraries" / "GapwalkController", tmp_path / "built"
    gapwalk("generate", tmp_path / "best.json", "--target", "arduino", "--out", library, "--name", "my")
    properties = [line.split("=", 1) for line in (library / "library.properties").read_text().splitlines()]
    assert [value for key, value in properties if key == "name"] == ["my_GapwalkController"]

    built.mkdir()
    options = ["-tools", "/usr/bin", "-libraries", library.parent, "-fqbn", "arduino:avr:uno", "-prefs", CORE_REPAIR]
    sketch = library / "examples" / "my_RunController" / "my_RunController.ino"
    printed = run([*BUILDER, *options, "-warnings", "all", "-build-path", built, sketch])
    assert [line for line in printed.splitlines() if "warning" in line.lower() and "/usr/share/" not in line] == []

    command = ["simavr", "-m", "atmega328p", "-f", "16000000", built / "my_RunController.ino.elf"]
    with subprocess.Popen(["timeout", "60", *command], stderr=subprocess.PIPE, text=True) as chip:
        first, *ticks = islice(serial_lines(chip.stderr), 4)
        chip.terminate()
    assert first == "The self-test passed"
    reference = Reference(controller.network, controller.parameters)
    expected = pulses([reference.step([0, 0, 0]) for _ in range(3)], np.full(16, 1500), 300, 300)
    assert ticks == ["".join(f"{width:.0f} " for width in row) for row in expected]
