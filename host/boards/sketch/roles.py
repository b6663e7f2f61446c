"""The sketch's roles, under the names that a target.toml uses."""

from host.boards.base import Family
from host.boards.sketch.emulator import SketchInSimavr
from host.boards.sketch.flasher import ArduinoCliUploader
from host.boards.sketch.link import SketchLink
from host.boards.sketch.toolchain import ArduinoCliCompiler

FAMILY = Family(
    toolchains={"arduino_cli": ArduinoCliCompiler},
    flashers={"arduino_cli": ArduinoCliUploader},
    links={"serial_or_wifi": SketchLink},
    emulators={"sketch_in_simavr": SketchInSimavr},
)
