"""An NXT on Bluetooth, through the serial device that the system gives a paired brick.

The device is there whether or not the brick is. Opening it starts the connection, and if that fails, either the open
fails or the port hangs up a little later.
"""

import errno
import os
import re

from host.link.serial_port import open_serial
from host.link.transport import LinkLost
from host.support.errors import BadInput, GapwalkError

ADVICE = (
    "Check that the NXT is on and in range, has Bluetooth switched on, is paired with this computer (PIN 1234) and is "
    "connected to nothing else."
)
_ADDRESS = re.compile(r"([0-9a-f]{2}[:-]){5}[0-9a-f]{2}", re.IGNORECASE)
_LOCAL_FAULTS = (errno.EBUSY, errno.EAGAIN, errno.ENOTTY, errno.EISDIR)


class BluetoothPort:
    def __init__(self, port: str) -> None:
        if _ADDRESS.fullmatch(port):
            raise BadInput(f"{port} is a Bluetooth address. {_how_to_bind(port)}")
        self._port = port
        self._serial = open_serial(port, 115_200, explain=_explain)

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except OSError as error:
            raise _no_connection(self._port) from error

    def read(self) -> bytes:
        try:
            return self._serial.read(1) + self._serial.read(self._serial.in_waiting)
        except OSError as error:
            raise _no_connection(self._port) from error

    def close(self) -> None:
        self._serial.close()


def _explain(port: str, error: OSError) -> GapwalkError | None:
    """Name the cause of a failed open. Return None for the faults that any serial port can have."""
    if error.errno == errno.ENOENT:
        return LinkLost(f"There is no port {port}. For a cable, use --port usb. For Bluetooth: {_how_to_bind()}")
    # A refused PIN is EACCES too.
    forbidden = error.errno in (errno.EACCES, errno.EPERM) and not os.access(port, os.R_OK | os.W_OK)
    if forbidden or error.errno in _LOCAL_FAULTS:
        return None
    return _no_connection(port, os.strerror(error.errno) if error.errno else str(error))


def _no_connection(port: str, cause: str = "it hung up") -> LinkLost:
    return LinkLost(f"There is no Bluetooth connection on {port} ({cause}). {ADVICE}")


def _how_to_bind(address: str = "ADDRESS") -> str:
    return f"Pair the NXT (PIN 1234), run `sudo rfcomm bind 0 {address}`, and use --port /dev/rfcomm0."
