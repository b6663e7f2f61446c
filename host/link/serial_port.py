"""Opening, reading and writing a serial port, with a specific error for each failure."""

import contextlib
import errno
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, cast

import serial
from serial import rfc2217
from serial.tools import list_ports

from host.link.transport import LinkLost
from host.support.clock import clock_of
from host.support.errors import BadInput, GapwalkError

try:
    from termios import error as TerminalError
except ImportError:  # on Windows
    TerminalError = OSError  # type: ignore[misc, assignment]

PROCESSES = Path("/proc")
BRLTTY_ADVICE = (
    "brltty is running, which takes over some USB serial adapters. Unless you use a braille display, remove it "
    "(sudo apt-get remove brltty) and plug the board in again."
)
_WRITE_SECONDS = 5
_LOOK_SECONDS = 0.001


class _VirtualTimeSerial(serial.Serial):
    """A real serial port whose reads wait by an emulated board's clock, which lets that board run."""

    def __init__(self, port: str, baud: int, timeout: float, **settings: Any) -> None:
        self._clock, self._read_seconds = clock_of(port), timeout
        self._while_open = contextlib.ExitStack()
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._clock.port_open())
            super().__init__(port, baud, timeout=0, **settings)
            self._while_open = stack.pop_all()

    def read(self, size: int = 1) -> bytes:
        data, deadline = super().read(size), self._clock.now() + self._read_seconds
        while len(data) < size and self._clock.now() < deadline:
            self._clock.sleep(_LOOK_SECONDS)
            data += super().read(size - len(data))
        return data

    def read_until(self, expected: bytes = b"\n", size: int | None = None) -> bytes:
        data = b""
        while not data.endswith(expected) and len(data) != size and (byte := self.read()):
            data += byte
        return data

    def close(self) -> None:
        with self._while_open:
            super().close()


class _Rfc2217Serial(rfc2217.Serial):
    """Asks for no purge of the bridge's buffers, which ser2net 4.6 may not confirm. Stale bytes fail the CRC."""

    def rfc2217_send_purge(self, value: bytes) -> None:
        pass


def is_url(port: str) -> bool:
    return "://" in port


def open_serial(
    port: str,
    baud: int,
    *,
    parity: str = serial.PARITY_NONE,
    read_seconds: float = 0.02,
    explain: Callable[[str, OSError], GapwalkError | None] = lambda port, error: None,
) -> serial.Serial:
    """Open the port for this process alone. On most Arduinos that resets the board.

    `explain` can name the failures that are peculiar to one kind of port.
    """
    if is_url(port):
        return _open_url(port, baud, parity, read_seconds)
    if re.fullmatch(r"[\w.-]+:[0-9]+", port):
        raise BadInput(f"{port} looks like an address on a network. Write --port socket://{port}.")
    try:
        return (_VirtualTimeSerial if clock_of(port).is_virtual else serial.Serial)(
            port, baud, parity=parity, timeout=read_seconds, write_timeout=_WRITE_SECONDS, exclusive=True
        )
    except (OSError, TerminalError) as error:
        cause = _with_errno(error)
        raise explain(port, cause) or _explain(port, cause) from error
    except (ValueError, OverflowError) as error:
        raise BadInput(f"{port} cannot be opened at {baud:,} baud ({error}). Correct baud in target.toml.") from error


@contextlib.contextmanager
def link_errors(port: str) -> Iterator[None]:
    """Turn a failed read or write into LinkLost, since it means that the port has been pulled out."""
    try:
        yield
    except (OSError, TerminalError) as error:
        raise LinkLost(f"The port {port} went away. Check the cable and the board's power.") from error


def usb_serial_ports() -> dict[str, str]:
    """Each serial port on USB, with its id as "2341:0042"."""
    return {port.device: f"{port.vid:04x}:{port.pid:04x}" for port in list_ports.comports() if port.vid is not None}


def check_permission(port: str) -> None:
    """Raise GapwalkError if the port is there but this user may not open it. It is not opened."""
    if os.path.exists(port) and not os.access(port, os.R_OK | os.W_OK):
        raise _no_permission(port)


def brltty_is_running() -> bool:
    for name in PROCESSES.glob("[0-9]*/comm"):
        with contextlib.suppress(OSError):
            if name.read_bytes().strip() == b"brltty":
                return True
    return False


def _open_url(url: str, baud: int, parity: str, read_seconds: float) -> serial.Serial:
    found = re.fullmatch(r"(?i)(socket|rfc2217)://[^/?]+:([0-9]{1,5})(\?.*)?", url)
    if not found or int(found[2]) > 0xFFFF:
        raise BadInput(f"{url} is not a valid port. Write socket://HOST:PORT or rfc2217://HOST:PORT.")
    is_telnet = found[1].lower() == "rfc2217"
    opener = _Rfc2217Serial if is_telnet else serial.serial_for_url
    try:
        return cast(serial.Serial, opener(url, baud, parity=parity, timeout=read_seconds))
    except (OSError, ValueError) as error:
        if is_telnet and error.__context__ is None:  # a failure to connect has the socket's error behind it
            raise LinkLost(
                f"The bridge at {url} answers, but did not set up its serial port ({error}). If its port has no "
                "control lines, add ?ign_set_control to the address. Or have it serve plain TCP, and use socket://."
            ) from error
        raise LinkLost(
            f"Nothing answers at {url} ({error.__context__ or error}). Check that the robot is on, and on this network."
        ) from error


def _no_permission(port: str) -> GapwalkError:
    return GapwalkError(
        f"You have no permission to open {port}. Join its group (on Debian: sudo usermod -aG dialout $USER), "
        "then log out and in again."
    )


def _with_errno(error: Exception) -> OSError:
    """Find the OSError behind a failed open.

    A port that goes away while it is set up fails in termios, whose errors pyserial passes on or wraps.
    """
    for cause in (error, error.__context__):
        if cause is not None and cause.args and isinstance(cause.args[0], int):
            return OSError(*cause.args)
    return OSError(str(error))


def _explain(port: str, error: OSError) -> GapwalkError:
    if error.errno in (errno.EBUSY, errno.EAGAIN):
        return GapwalkError(
            f"The port {port} is busy. Close the program that has it open, such as a serial monitor, "
            "ModemManager or another gapwalk."
        )
    if error.errno in (errno.EACCES, errno.EPERM):
        return _no_permission(port)
    if error.errno in (errno.ENOENT, errno.ENODEV, errno.ENXIO, errno.EIO) or not os.path.exists(port):
        if brltty_is_running():
            return LinkLost(f"There is no port {port}. {BRLTTY_ADVICE}")
        return LinkLost(f"There is no port {port}. Plug the board in; `gapwalk doctor` lists the ports.")
    return BadInput(f"{port} is not a serial port ({error}). `gapwalk doctor` lists the ports.")
