"""What the two leJOS toolchains share: finding leJOS, and building for the desktop JDK."""

import io
import os
import tempfile
import zipfile
from abc import ABC, abstractmethod
from pathlib import Path

from typing_extensions import override

from host.boards.base import Toolchain
from host.boards.bricks.host_gcc import STAND_INS
from host.boards.tools import Tool
from host.codegen.firmware import Firmware
from host.support.errors import GapwalkError

JAVA = Tool("java", "default-jdk-headless")
JAVAC = Tool("javac", "default-jdk-headless")
MAIN_CLASS = "Gapwalk"
# A current javac takes leJOS's classes as its boot classes only for an old target.
# The JVM's optimising compiler only slows so short a job.
FLAGS = ("-source", "8", "-target", "8", "-Xlint:-options", "-encoding", "UTF-8", "-J-XX:TieredStopAtLevel=1")


def find_lejos(variable: str, landmark: str, name: str, advice: str) -> Path:
    """Return the leJOS folder that an environment variable names. `landmark` is a file that must be in it."""
    home = Path(os.environ.get(variable, "")).absolute()
    if not os.environ.get(variable) or not (home / landmark).is_file():
        raise GapwalkError(
            f"{name} was not found. Set {variable} to its folder, the one with {landmark}; docs/lejos.md says how to "
            f"get it. {advice} `--port emulated` needs no leJOS either."
        )
    return home


class LejosToolchain(Toolchain, ABC):
    """Needs a JDK, and for a real brick also leJOS."""

    @abstractmethod
    def find_home(self) -> Path:
        """Return leJOS's folder, or raise GapwalkError."""

    @override
    def check_tools(self) -> None:
        self.check_emulator_tools()
        self.find_home()

    @override
    def check_emulator_tools(self) -> None:
        JAVAC.find()
        JAVA.find()


def class_files(firmware: Firmware) -> list[str]:
    return [Path(name).stem + ".class" for name in firmware.sources(".java")]


def compile_with_stand_ins(firmware: Firmware, folder: Path, stand_ins: Path) -> dict[str, bytes]:
    """Compile the program with our stand-ins for leJOS's classes, and return all class files by their paths."""
    with tempfile.TemporaryDirectory() as classes:
        library = [path for part in (STAND_INS, stand_ins) for path in part.rglob("*.java")]
        JAVAC.run(*FLAGS, "-g:none", "-d", classes, *firmware.sources(".java"), *library, folder=folder)
        return {path.relative_to(classes).as_posix(): path.read_bytes() for path in Path(classes).rglob("*.class")}


def pack_classes(classes: dict[str, bytes], folder: Path, magic: bytes) -> Path:
    """Write the classes as a jar that begins with `magic`, the two bytes that the firmware looks for."""
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(classes):
            archive.writestr(name, classes[name])
    path = folder / "emulated.jar"
    path.write_bytes(magic + jar.getvalue())
    return path
