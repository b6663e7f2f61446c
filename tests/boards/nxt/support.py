"""A USB bus with emulated NXTs on it, and a runner's stand-in that can be greeted."""

import array
import errno
import time

import usb.core
import usb.util

from host.boards.nxt import framing as nxt_framing
from host.boards.nxt.identify import IN_PACKET_MODE
from host.link import protocol
from host.link.protocol import Command, Status
from host.link.serial_port import open_serial
from tests.boards.brick_support import Parrot

GOODBYE = nxt_framing.encode(b"")
NAP_SECONDS = 0.05


def hurry(brick):
    """Shorten the leJOS menu's pauses, for tests that are about something else."""
    brick.beep_seconds = brick.program_start_seconds = brick.menu_start_seconds = 0.03


def greeting(build_id=1):
    return protocol.GREETING.pack(protocol.VERSION, build_id, 0, 1, 0, 0, 0, 100)


class Greeter(Parrot):
    build_id = 1

    def deliver(self, frame):
        request = protocol.unseal(frame)
        if request is not None and request[1] == Command.GREET:
            self.reply(protocol.seal(request[0], Status.OK, greeting(self.build_id)))
        else:
            super().deliver(frame)


class UsbCable:
    """A pyusb device that leads to an emulated leJOS NXT: packets with no lengths, until a program shakes hands."""

    bus = 1

    def __init__(self, brick, address=7, socket=1):
        self.brick, self.address, self.port_numbers = brick, address, (socket,)
        self.serial, self.in_packet_mode, self.handshake = None, False, b""
        self.resets = 0
        self.refusal = None  # the errno of every attempt to open it
        self.taken = False  # by another program, which Linux lets us reset all the same
        self.vanishings = 0  # how many resets make it come back as a new device
        self._back_at = self._allowed_at = 0.0
        self._goodbye_read_at = None  # when the napping runner will see the host's goodbye, and answer it
        self._disabled = False

    @property
    def present(self):
        return time.monotonic() >= self._back_at

    def reset(self):
        self._open()
        self.resets += 1
        # leJOS's close() waits for ever if a reset has come between a goodbye and its reading.
        self._disabled |= time.monotonic() < (self._goodbye_read_at or 0)
        self._goodbye_read_at = None
        self.dispose()
        if self.vanishings:
            self.vanishings -= 1
            self.address += 10
            self._back_at = time.monotonic() + 0.1
            self._allowed_at = self._back_at + 0.1  # udev is a little behind
            raise usb.core.USBError("Entity not found", errno=errno.ENOENT)

    def set_configuration(self):
        self._open()
        if self.taken:
            raise usb.core.USBError("Resource busy", errno=errno.EBUSY)
        if self.brick.deaf:
            raise usb.core.USBError("Other error")
        if self._disabled:
            raise usb.core.USBError("Pipe error", errno=errno.EPIPE)

    def get_active_configuration(self):
        return {(0, 0): (self, self)}

    def write(self, data):
        self._follow_the_brick()
        if self.in_packet_mode:
            self.serial.write(data)
            if data == GOODBYE:
                self._goodbye_read_at = time.monotonic() + NAP_SECONDS
        elif self.brick.in_menu:
            self.serial.write(nxt_framing.encode(data))
        elif data.startswith(b"\x01\xff"):
            self.in_packet_mode, self.handshake = True, IN_PACKET_MODE

    def read(self, size, timeout):
        self._follow_the_brick()
        if self._goodbye_read_at and time.monotonic() >= self._goodbye_read_at:
            self._goodbye_read_at = None
            return array.array("B", GOODBYE)
        data, self.handshake = self.handshake, b""
        if not data and (data := self.serial.read(1 if self.in_packet_mode else 2)) and not self.in_packet_mode:
            data = self.serial.read(data[0])
        if not data:
            raise usb.core.USBTimeoutError("timeout")
        return array.array("B", data)

    def dispose(self):
        if self.serial is not None:
            self.serial.close()
        self.serial, self.in_packet_mode, self.handshake = None, False, b""

    def _open(self):
        if number := self.refusal or (time.monotonic() < self._allowed_at and errno.EACCES):
            raise usb.core.USBError("Refused", errno=number)

    def _follow_the_brick(self):
        """Unlike Bluetooth, the link outlives a program: it stalls for a while, and then leads to the menu."""
        if self.in_packet_mode and self.brick.in_menu:
            self.dispose()
        if self.serial is None:
            if self.brick.deaf:
                raise usb.core.USBError("Pipe error", errno=errno.EPIPE)
            self.serial = open_serial(self.brick.port, 9600, read_seconds=0.1)


def plug_in(monkeypatch, *cables):
    monkeypatch.setattr(usb.core, "find", lambda **wanted: [cable for cable in cables if cable.present])
    monkeypatch.setattr(usb.util, "dispose_resources", UsbCable.dispose)
