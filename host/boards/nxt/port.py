"""An NXT on USB or Bluetooth, as a socket for nxt-python whose reads time out and whose failures name their cause."""

import contextlib
import struct
from abc import ABC
from collections import deque
from collections.abc import Iterator

from nxt.brick import Brick
from nxt.error import ProtocolError
from nxt.telegram import Telegram
from typing_extensions import override

from host.boards.base import Link
from host.boards.nxt import bluetooth_port, framing, usb_port
from host.boards.nxt.bluetooth_port import BluetoothPort
from host.boards.nxt.usb_port import UsbPort
from host.link.transport import LinkLost, NoReply, Trace, no_trace
from host.support.clock import clock_of
from host.support.errors import GapwalkError

REPLY_SECONDS = 3.0  # the brick may be writing its flash
SILENCE_ADVICE = "Check that the NXT is on and shows its menu or gapwalk's program, and run `gapwalk flash`."


class NxtPort:
    """An open connection to an NXT. `brick` has nxt-python's commands; `send` and `receive` carry raw messages."""

    bsize = 58  # nxt-python's block size. Its own, 60 and 118, hang the leJOS menu.

    def __init__(self, port: str, trace: Trace = no_trace) -> None:
        self.port, self.clock, self._trace = port, clock_of(port), trace
        self.is_usb = usb_port.is_usb(port)
        self.streaming = not self.is_usb  # whether each message follows its length
        self._device: UsbPort | BluetoothPort | None = UsbPort(port) if self.is_usb else BluetoothPort(port)
        self._decoder = framing.Decoder()
        self._messages: deque[bytes] = deque()
        self._opcode = b""
        self.brick = Brick(self)

    def close(self) -> None:
        device, self._device = self._device, None
        if device is not None:
            device.close()

    def send(self, message: bytes) -> None:
        self._opcode = message[1:2]
        data = framing.encode(message) if self.streaming else message
        self._trace("sent", data)
        self._open_device().write(data)

    def receive(self, seconds: float) -> bytes | None:
        deadline = self.clock.now() + seconds
        while not self._messages:
            if data := self._open_device().read():
                self._trace("received", data)
                self._messages.extend(self._decoder.feed(data) if self.streaming else [data])
            if self.clock.now() >= deadline:
                break
        return self._messages.popleft() if self._messages else None

    def recv(self) -> bytes:
        """Return the reply to the last telegram, passing over late replies to others. nxt-python calls this."""
        deadline = self.clock.now() + REPLY_SECONDS
        while self.clock.now() < deadline:
            reply = self.receive(deadline - self.clock.now())
            if reply and reply.startswith(bytes([Telegram.TYPE_REPLY]) + self._opcode):
                return reply
        raise self.silence()

    def silence(self) -> NoReply:
        """Make the error for a brick that does not answer."""
        advice = (
            SILENCE_ADVICE if self.is_usb else f"{bluetooth_port.ADVICE} It must show its menu or gapwalk's program."
        )
        return NoReply(f"The NXT on {self.port} does not answer. {advice}")

    def _open_device(self) -> UsbPort | BluetoothPort:
        if self._device is None:
            raise LinkLost(f"The port {self.port} is closed.")
        return self._device


@contextlib.contextmanager
def brick_errors() -> Iterator[None]:
    """Turn nxt-python's errors into a GapwalkError: refusals that the caller does not expect, and malformed replies."""
    try:
        yield
    except (ProtocolError, struct.error, UnicodeDecodeError) as error:
        raise GapwalkError(f"The NXT refused or failed ({error}). Turn it off and on, and try again.") from error


class NxtLink(Link, ABC):
    """Finds, checks and names an NXT's port, which is the same under both firmwares."""

    @override
    def find_ports(self) -> list[str]:
        return usb_port.find_ports()

    @override
    def check_port(self, port: str) -> None:
        if usb_port.is_usb(port):
            usb_port.check(port)
        else:
            BluetoothPort(port).close()

    @override
    def port_names(self, port: str) -> set[str]:
        return usb_port.names_of(port) if usb_port.is_usb(port) else super().port_names(port)
