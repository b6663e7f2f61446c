"""The NXT family's roles, under the names that a target.toml uses."""

from host.boards.base import Family
from host.boards.nxt.flashers import LegoFlasher, NxtLejosFlasher
from host.boards.nxt.lego.emulator import LegoEmulator
from host.boards.nxt.lego.link import MailboxLink
from host.boards.nxt.lego.toolchain import Nbc
from host.boards.nxt.lejos.emulator import NxtLejosEmulator
from host.boards.nxt.lejos.link import NxtLejosLink
from host.boards.nxt.lejos.toolchain import NxtLejosToolchain

FAMILY = Family(
    toolchains={"lejos_nxt": NxtLejosToolchain, "nbc": Nbc},
    flashers={"nxt_lejos": NxtLejosFlasher, "nxt_lego": LegoFlasher},
    links={"nxt_lejos": NxtLejosLink, "nxt_mailbox": MailboxLink},
    emulators={"nxt_lejos": NxtLejosEmulator, "nxt_lego": LegoEmulator},
)
