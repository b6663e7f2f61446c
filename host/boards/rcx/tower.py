"""LEGO's two infrared towers behind one interface, and asking the brick through one."""

import errno
import os
import select
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from host.boards.rcx.framing import BAUD, BYTE_SECONDS, TOGGLE, Decoder, Length, encode
from host.link.serial_port import link_errors, open_serial
from host.link.transport import LinkLost, Trace, no_trace
from host.support.clock import clock_of
from host.support.errors import BadInput, GapwalkError

USB_TOWERS = Path("/dev/usb")
USB_TOWER_NAME = "legousbtower"
KEEP_AWAKE_SECONDS = 3.0  # a serial tower stops listening about 5 s after it last sent
ANSWER_SECONDS = 0.3  # for the brick to start its reply, and the USB driver to hand it over
OUT_OF_SIGHT = "Turn the RCX on, put it within 30 cm of the tower with its window facing it, and dim bright light."
_ECHO_SECONDS = 1.0
_ATTEMPTS = 5


def usb_towers() -> list[str]:
    """The ports of the USB towers. A serial tower cannot be told from other serial devices."""
    return sorted(map(str, USB_TOWERS.glob(USB_TOWER_NAME + "*")))


class Tower:
    """An open tower, serial or USB. `send` and `read` carry raw bytes; `tell`, `hear` and `ask` carry messages."""

    def __init__(self, port: str, trace: Trace = no_trace) -> None:
        self.port, self.clock, self._trace = port, clock_of(port), trace
        is_usb = any(Path(path).name.startswith(USB_TOWER_NAME) for path in (port, os.path.realpath(port)))
        self._device = _UsbTower(port) if is_usb else _SerialTower(port)
        self._toggle = 0

    def close(self) -> None:
        self._device.close()

    def send(self, data: bytes) -> None:
        """Send raw bytes, and wait until they have left the tower."""
        self._trace("sent", data)
        with link_errors(self.port):
            self._device.send(data)

    def read(self, seconds: float) -> bytes:
        """Return the next bytes from the brick, or none if nothing came in time."""
        deadline = self.clock.now() + seconds
        with link_errors(self.port):
            while not (data := self._device.read()) and self.clock.now() < deadline:
                pass
        if data:
            self._trace("received", data)
        return data

    def tell(self, message: bytes) -> None:
        """Send a new request once, without waiting for a reply."""
        self.send(encode(self._toggled(message)))

    def hear(self, length: Length, seconds: float) -> Iterator[bytes]:
        """Yield each undamaged message that comes within this time."""
        decoder = Decoder(length)
        deadline = self.clock.now() + seconds
        while (left := deadline - self.clock.now()) > 0:
            yield from decoder.feed(self.read(left))

    def ask(self, message: bytes, results: int, *, attempts: int = _ATTEMPTS, slow: float = 0) -> bytes | None:
        """Send a request until it is answered, and return the `results` bytes after the reply's opcode.

        Return None if no attempt is answered. `slow` is extra seconds for a slow command.
        """
        request = self._toggled(message)
        seconds = ANSWER_SECONDS + slow + len(encode(bytes(1 + results))) * BYTE_SECONDS
        for _ in range(attempts):
            self.send(encode(request))
            for reply in self.hear(lambda start: 1 + results, seconds):
                if reply[0] == request[0] ^ 0xFF:
                    return reply[1:]
        return None

    def _toggled(self, message: bytes) -> bytes:
        """Mark the message as a new request, so that the brick does not take it for a resend of the last one."""
        self._toggle ^= TOGGLE
        return bytes([message[0] | self._toggle]) + message[1:]


class _SerialTower:
    """The serial tower. It receives its own light, so everything sent is echoed first."""

    def __init__(self, port: str) -> None:
        self._port, self._clock = port, clock_of(port)
        self._serial = open_serial(port, BAUD, parity="O")
        self._after_echo = b""
        self._awake_since = self._clock.now()

    def send(self, data: bytes) -> None:
        self._serial.write(data)
        heard = b""
        deadline = self._clock.now() + len(data) * BYTE_SECONDS + _ECHO_SECONDS
        while data not in heard and self._clock.now() < deadline:
            more = self._take()
            if not more and len(heard) >= len(data):
                break
            heard += more
        if not heard:
            raise LinkLost(
                f"No infrared tower answers on {self._port}. Check that this is the tower's port, that its cable is "
                "LEGO's own, and that its 9 V battery is good."
            )
        # A damaged echo is no failure: the brick may have seen the bytes better than the tower did.
        self._after_echo = heard[max(heard.find(data), 0) + len(data) :]
        self._awake_since = self._clock.now()

    def read(self) -> bytes:
        data, self._after_echo = self._after_echo or self._take(), b""
        if not data and self._clock.now() - self._awake_since > KEEP_AWAKE_SECONDS:
            self.send(b"\xff")
        return data

    def close(self) -> None:
        self._serial.close()

    def _take(self) -> bytes:
        return self._serial.read(1) + self._serial.read(self._serial.in_waiting)


class _UsbTower:
    """The device node of Linux's legousbtower driver: no terminal, and no echo."""

    def __init__(self, port: str) -> None:
        try:
            self._node = os.open(port, os.O_RDWR | getattr(os, "O_NOCTTY", 0))
        except OSError as error:
            raise _explain(port, error) from error
        if not stat.S_ISCHR(os.fstat(self._node).st_mode):
            self.close()
            raise BadInput(f"{port} is not a device. `gapwalk doctor` lists the ports.")

    def send(self, data: bytes) -> None:
        # The driver returns while the tower is still sending, and the brick cannot answer before the end.
        sent_at = time.monotonic() + len(data) * BYTE_SECONDS
        while data:
            data = data[os.write(self._node, data) :]
        select.select([self._node], [], [], max(sent_at - time.monotonic(), 0))

    def read(self) -> bytes:
        if not select.select([self._node], [], [], 0.02)[0]:
            return b""
        try:
            data = os.read(self._node, 4096)
        except TimeoutError:
            return b""
        if not data:
            raise OSError(errno.ENODEV, "the tower is gone")
        return data

    def close(self) -> None:
        os.close(self._node)


def _explain(port: str, error: OSError) -> GapwalkError:
    if error.errno == errno.EBUSY:
        return GapwalkError(f"The infrared tower {port} is busy. Close the other program that uses it.")
    if isinstance(error, PermissionError):
        return GapwalkError(
            f"You have no permission to open the infrared tower {port}. Install the udev rules that `gapwalk doctor` "
            "prints, and plug the tower in again."
        )
    return LinkLost(f"There is no infrared tower at {port}. Plug it in; `gapwalk doctor` lists the ports.")
