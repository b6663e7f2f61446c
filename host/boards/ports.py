"""Finding a target's port, and keeping it to one process."""

import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import filelock
import platformdirs
from serial.tools import list_ports

from host.errors import BadInput, GapwalkError
from host.link.serial_port import BRLTTY_ADVICE, brltty_is_running
from host.link.transport import LinkLost
from host.target import Target

EMULATED = "emulated"


class PortClaimed(GapwalkError):
    """Another gapwalk is using the port."""


def serial_ports() -> dict[str, str]:
    """Each serial port on USB, with its id as "2341:0042"."""
    return {port.device: f"{port.vid:04x}:{port.pid:04x}" for port in list_ports.comports() if port.vid is not None}


def matching_ports(target: Target) -> list[str]:
    link = target.module("link")
    if hasattr(link, "find_ports"):  # for USB devices that are no serial ports
        return sorted(link.find_ports())
    wanted = {usb_id.lower() for usb_id in target.usb_ids}
    return sorted(port for port, usb_id in serial_ports().items() if usb_id in wanted)


def find_port(target: Target) -> str:
    matches = matching_ports(target)
    if len(matches) > 1:
        raise BadInput(f"Several ports could be a {target.name}: {', '.join(matches)}. Choose one with --port.")
    if matches:
        return matches[0]
    advice = f"Plug it in, name its port with --port, or try --port {EMULATED}."
    if others := serial_ports():
        advice += f" Serial ports with other ids, as clones and adapters have: {', '.join(sorted(others))}."
    if brltty_is_running():
        advice += f" {BRLTTY_ADVICE}"
    raise LinkLost(f"No port has the USB id of a {target.name}. {advice}")


@contextmanager
def claimed(port: str) -> Iterator[None]:
    """Keep other gapwalks off the port. Holds also while it is closed: for a flasher, or with the cable out."""
    folder = platformdirs.user_cache_path("gapwalk") / "locks"
    with ExitStack() as locks:
        for name in sorted(_names_of(port)):
            lock = filelock.FileLock(folder / f"port-{zlib.crc32(os.fsencode(name)):08x}.lock")
            try:
                locks.enter_context(lock.acquire(timeout=0))
            except filelock.Timeout as error:
                raise PortClaimed(
                    f"The port {port} is busy: another gapwalk is using it. Wait for it, or stop it."
                ) from error
            except OSError as error:
                raise GapwalkError(
                    f"Cannot lock the port {port} in {folder} ({error.strerror}). Make that folder writable, or set "
                    "XDG_CACHE_HOME to one that is."
                ) from error
        yield


def _names_of(port: str) -> set[str]:
    """The names to lock, so that two spellings of one port share at least one."""
    if port.lower().startswith("usb"):
        from host.boards.nxt import usb_port  # only an NXT needs pyusb

        if usb_port.is_usb(port):
            return usb_port.names_of(port)
    return {os.path.realpath(port) if os.path.exists(port) else port}
