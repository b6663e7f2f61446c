"""The RCX family's roles, under the names that a target.toml uses."""

from host.boards.base import Family
from host.boards.rcx.brickos.emulator import BrickosEmulator
from host.boards.rcx.brickos.flasher import BrickosFlasher
from host.boards.rcx.brickos.link import BrickosLink
from host.boards.rcx.brickos.toolchain import BrickosToolchain
from host.boards.rcx.lejos.emulator import RcxLejosEmulator
from host.boards.rcx.lejos.flasher import RcxLejosFlasher
from host.boards.rcx.lejos.link import RcxLejosLink
from host.boards.rcx.lejos.toolchain import RcxLejosToolchain

FAMILY = Family(
    toolchains={"lejos_rcx": RcxLejosToolchain, "brickos": BrickosToolchain},
    flashers={"rcx_lejos": RcxLejosFlasher, "rcx_brickos": BrickosFlasher},
    links={"rcx_lejos": RcxLejosLink, "rcx_brickos": BrickosLink},
    emulators={"rcx_lejos": RcxLejosEmulator, "rcx_brickos": BrickosEmulator},
)
