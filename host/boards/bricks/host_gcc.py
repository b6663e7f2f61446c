"""Building a brick's C program for this machine, against our stand-in for the brick's firmware."""

from pathlib import Path

from host.boards.tools import Tool

STAND_INS = Path(__file__).with_name("stand_ins")
HOST_GCC = Tool("gcc", "gcc libc6-dev")
# An overflow or an index out of range ends the program, where a brick would go on with a wrong value.
_FLAGS = ("-std=gnu99", "-O0", "-s", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error")


def compile_for_host(header: Path, sources: list[str | Path], folder: Path) -> Path:
    """Compile the sources, with the stand-in's `header` included first, and return the executable's path."""
    HOST_GCC.run(*_FLAGS, "-c", STAND_INS / "lockstep.c", folder=folder)
    program = ("-I", STAND_INS, "-include", header, "-x", "c", *sources, "-x", "none", "lockstep.o")
    HOST_GCC.run(*_FLAGS, *program, "-o", "emulated", folder=folder)
    return folder / "emulated"
