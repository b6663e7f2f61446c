"""The AVR family's roles, under the names that a target.toml uses."""

from host.boards.avr.emulator import Simavr
from host.boards.avr.flasher import Avrdude
from host.boards.avr.link import SerialLink
from host.boards.avr.toolchain import AvrGcc
from host.boards.base import Family

FAMILY = Family(
    toolchains={"avr_gcc": AvrGcc},
    flashers={"avrdude": Avrdude},
    links={"serial": SerialLink},
    emulators={"simavr": Simavr},
)
