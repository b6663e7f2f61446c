"""An NXT on USB or Bluetooth, as a socket for nxt-python whose reads time out and whose failures name their cause."""

import contextlib
import errno
import re
import struct
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, Self

import usb.core
import usb.util
from nxt.backend.usb import ID_PRODUCT_NXT, ID_VENDOR_LEGO, USBSock
from nxt.brick import Brick
from nxt.error import ProtocolError
from nxt.telegram import Telegram

from host.errors import BadInput, GapwalkError
from host.link import nxt_framing
from host.link.serial_port import link_errors, open_serial
from host.link.transport import LinkLost, NoReply, Trace, no_trace

USB = "usb"
REPLY_SECONDS = 3.0  # the brick may be writing its flash
SILENCE_ADVICE = "Check that the NXT is on and shows its menu or gapwalk's program, and run `gapwalk flash`."
_BLUETOOTH_ADDRESS = re.compile(r"([0-9a-f]{2}[:-]){5}[0-9a-f]{2}", re.IGNORECASE)


def find_ports() -> list[str]:
    """A lone brick is just "usb", which still names it after its cable has been out."""
    bricks = _usb_bricks()
    return [USB] if len(bricks) == 1 else sorted(bricks)


def check_port(port: str) -> None:
    NxtPort(port).close()


class NxtPort:
    bsize = 58  # nxt-python's block size. Its own, 60 and 118, hang the leJOS menu.

    def __init__(self, port: str, trace: Trace = no_trace) -> None:
        if _BLUETOOTH_ADDRESS.fullmatch(port):
            raise BadInput(
                f"{port} is a Bluetooth address. Pair the NXT (PIN 1234), run `sudo rfcomm bind 0 {port}`, "
                "and use --port /dev/rfcomm0."
            )
        self.port, self._trace = port, trace
        self.is_usb = port.lower().partition(":")[0] == USB
        self.streaming = not self.is_usb  # whether each message follows its length
        self._device: _Usb | _Bluetooth | None = _Usb(port.lower()) if self.is_usb else _Bluetooth(port)
        self._decoder = nxt_framing.Decoder()
        self._messages: deque[bytes] = deque()
        self._opcode = b""
        self.brick = Brick(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        device, self._device = self._device, None
        if device is not None:
            device.close()

    def send(self, message: bytes) -> None:
        self._opcode = message[1:2]
        data = nxt_framing.encode(message) if self.streaming else message
        self._trace("sent", data)
        with link_errors(self.port):
            self._open_device().write(data)

    def receive(self, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while not self._messages:
            with link_errors(self.port):
                data = self._open_device().read()
            if data:
                self._trace("received", data)
                self._messages.extend(self._decoder.feed(data) if self.streaming else [data])
            if time.monotonic() >= deadline:
                break
        return self._messages.popleft() if self._messages else None

    def recv(self) -> bytes:
        """For nxt-python: the reply to the last telegram, passing over late replies to others."""
        deadline = time.monotonic() + REPLY_SECONDS
        while time.monotonic() < deadline:
            reply = self.receive(deadline - time.monotonic())
            if reply and reply.startswith(bytes([Telegram.TYPE_REPLY]) + self._opcode):
                return reply
        raise NoReply(f"The NXT on {self.port} does not answer. {SILENCE_ADVICE}")

    def _open_device(self) -> "_Usb | _Bluetooth":
        if self._device is None:
            raise OSError(errno.EBADF, "closed")
        return self._device


@contextlib.contextmanager
def brick_errors() -> Iterator[None]:
    """Around nxt-python's calls, for the refusals that the caller does not expect and for malformed replies."""
    try:
        yield
    except (ProtocolError, struct.error, UnicodeDecodeError) as error:
        raise GapwalkError(f"The NXT refused or failed ({error}). Turn it off and on, and try again.") from error


class _Bluetooth:
    """The serial device that the system gives a paired brick."""

    def __init__(self, port: str) -> None:
        self._serial = open_serial(port, 115_200)

    def write(self, data: bytes) -> None:
        self._serial.write(data)

    def read(self) -> bytes:
        return self._serial.read(1) + self._serial.read(self._serial.in_waiting)

    def close(self) -> None:
        self._serial.close()


class _Usb(USBSock):
    def __init__(self, port: str) -> None:
        bricks = _usb_bricks()
        if port == USB and len(bricks) > 1:
            raise BadInput(f"Several NXTs are on USB. Choose one with --port: {', '.join(sorted(bricks))}.")
        device = next(iter(bricks.values()), None) if port == USB else bricks.get(port)
        if device is None:
            raise LinkLost(f"There is no NXT on {port}. Plug it in and turn it on; `gapwalk doctor` lists the ports.")
        super().__init__(device)
        try:
            self._keeps_it_open = self.connect()
        except usb.core.USBError as error:
            usb.util.dispose_resources(device)
            raise _explain(error) from error

    def write(self, data: bytes) -> None:
        # A brick that takes no data is as silent as one that gives none.
        with contextlib.suppress(usb.core.USBTimeoutError):
            self.send(data)

    def read(self) -> bytes:
        try:
            return bytes(self._epin.read(nxt_framing.TELEGRAM_BYTES, timeout=100))
        except usb.core.USBTimeoutError:
            return b""

    def close(self) -> None:
        if self._epout is not None:  # nxt-python closes it again whenever the collector frees its Brick
            super().close()
            usb.util.dispose_resources(self._dev)


def _usb_bricks() -> dict[str, Any]:
    try:
        devices = usb.core.find(find_all=True, idVendor=ID_VENDOR_LEGO, idProduct=ID_PRODUCT_NXT)
        return {f"{USB}:{device.bus}:{device.address}": device for device in devices}
    except usb.core.NoBackendError as error:
        raise GapwalkError(
            "An NXT on USB needs libusb, which is missing or cannot reach the USB bus. Install it (on Debian: "
            "sudo apt-get install libusb-1.0-0), or use Bluetooth with --port /dev/rfcomm0."
        ) from error


def _explain(error: OSError) -> GapwalkError:
    if error.errno in (errno.EACCES, errno.EPERM):
        return GapwalkError(
            "The NXT is on USB, but you have no permission to open it. Install the udev rules that `gapwalk doctor` "
            "prints, and plug it in again."
        )
    if error.errno == errno.EBUSY:
        return GapwalkError("The NXT on USB is busy. Close the other program that uses it.")
    return LinkLost(f"The NXT on USB cannot be opened ({error.strerror}). Plug it in again.")
