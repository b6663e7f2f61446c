"""The sketch's roles, under the names that a target.toml uses. Its link is the AVR family's."""

from host.boards.base import Family
from host.boards.sketch.emulator import SketchInSimavr
from host.boards.sketch.flasher import ArduinoCliUploader
from host.boards.sketch.toolchain import ArduinoCliCompiler

FAMILY = Family(
    toolchains={"arduino_cli": ArduinoCliCompiler},
    flashers={"arduino_cli": ArduinoCliUploader},
    emulators={"sketch_in_simavr": SketchInSimavr},
)
