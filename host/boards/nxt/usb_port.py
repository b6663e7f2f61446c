"""Finding and opening an NXT on USB. Its port is "usb:BUS:ADDRESS", or just "usb" if it is the only one."""

import contextlib
import errno
import os
import time
from collections.abc import Iterator
from typing import Any

import usb.core
import usb.util
from nxt.backend.usb import ID_PRODUCT_NXT, ID_VENDOR_LEGO

from host.boards.nxt.framing import TELEGRAM_BYTES
from host.link.serial_port import link_errors
from host.link.transport import LinkLost
from host.support.errors import BadInput, GapwalkError

USB = "usb"
_RETURN_SECONDS = 5.0  # for a brick to come back as a new device, and for udev to let us open it
_PAUSE_SECONDS = 0.05
_MOST_RESETS = 2
# A brick gets a new address whenever it comes back, so a port's name sticks to the socket where it was first found.
_sockets: dict[str, object] = {}


def is_usb(port: str) -> bool:
    return port.lower().partition(":")[0] == USB


def find_ports() -> list[str]:
    """List the NXTs on USB. A lone brick is just "usb", which still names it after its cable has been out."""
    bricks = _bricks()
    return [USB] if len(bricks) == 1 else sorted(bricks)


def names_of(port: str) -> set[str]:
    """Return every name that the brick on this port has now."""
    port, bricks = port.lower(), _bricks()
    names = {USB, *bricks}
    return names if len(bricks) == 1 and port in names else {port}


def check(port: str) -> None:
    """Raise GapwalkError if the brick cannot be opened. It is not reset."""
    device = _find(port.lower())
    with _opening(device):
        device.set_configuration()
    usb.util.dispose_resources(device)


class UsbPort:
    def __init__(self, port: str) -> None:
        self._port = port
        self._device, (self._to_brick, self._from_brick) = _open(port.lower())

    def write(self, data: bytes) -> None:
        # A write that times out is treated like a missing reply.
        with link_errors(self._port), contextlib.suppress(usb.core.USBTimeoutError):
            self._to_brick.write(data)

    def read(self) -> bytes:
        with link_errors(self._port), contextlib.suppress(usb.core.USBTimeoutError):
            return bytes(self._from_brick.read(TELEGRAM_BYTES, timeout=100))
        return b""

    def close(self) -> None:
        usb.util.dispose_resources(self._device)


def _open(port: str) -> tuple[Any, Any]:
    """Open the brick, and return the device and its two endpoints.

    A reset can make the brick come back as a new device, which is waited for.
    """
    # Without a reset a brick in a virtual machine does not answer, and a leJOS program still serves the last host.
    # Windows is the exception: nxt-python reports that it loses the brick there.
    resets_left = 0 if os.name == "nt" else _MOST_RESETS
    deadline = 0.0
    while True:
        try:
            device = _find(port)
            with _opening(device):
                if resets_left:
                    _require_free(device)
                    try:
                        device.reset()
                    except usb.core.USBError as error:
                        if error.errno in (errno.ENOENT, errno.ENODEV):
                            resets_left -= 1
                            deadline = time.monotonic() + _RETURN_SECONDS
                        raise
                device.set_configuration()
                return device, device.get_active_configuration()[(0, 0)]
        except GapwalkError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(_PAUSE_SECONDS)


def _require_free(device: Any) -> None:
    """Raise if another program is using the device. Linux would reset such a device, but refuses to configure it."""
    try:
        device.set_configuration()
    except usb.core.USBError as error:
        if error.errno == errno.EBUSY:
            raise


def _find(port: str) -> Any:
    bricks = _bricks()
    if port == USB and len(bricks) > 1:
        raise BadInput(f"Several NXTs are on USB. Choose one with --port: {', '.join(sorted(bricks))}.")
    if port in bricks and bricks[port].port_numbers:
        _sockets[port] = _socket(bricks[port])
    for name, device in bricks.items():
        if port in (USB, name) or _socket(device) == _sockets.get(port):
            return device
    raise LinkLost(f"There is no NXT on {port}. Plug it in and turn it on; `gapwalk doctor` lists the ports.")


def _socket(device: Any) -> object:
    return device.bus, device.port_numbers


def _bricks() -> dict[str, Any]:
    try:
        devices = usb.core.find(find_all=True, idVendor=ID_VENDOR_LEGO, idProduct=ID_PRODUCT_NXT)
        return {f"{USB}:{device.bus}:{device.address}": device for device in devices}
    except usb.core.NoBackendError as error:
        raise GapwalkError(
            "An NXT on USB needs libusb, which is missing or cannot reach the USB bus. Install it (on Debian: "
            "sudo apt-get install libusb-1.0-0), or use Bluetooth with --port /dev/rfcomm0."
        ) from error


@contextlib.contextmanager
def _opening(device: Any) -> Iterator[None]:
    """Let go of a device that fails to open, and name the cause."""
    try:
        yield
    except usb.core.USBError as error:
        usb.util.dispose_resources(device)
        raise _explain(error) from error


def _explain(error: OSError) -> GapwalkError:
    if error.errno in (errno.EACCES, errno.EPERM):
        return GapwalkError(
            "The NXT is on USB, but you have no permission to open it. Install the udev rules that `gapwalk doctor` "
            "prints, and plug it in again."
        )
    if error.errno == errno.EBUSY:
        return GapwalkError("The NXT on USB is busy. Close the other program that uses it.")
    return LinkLost(
        f"The NXT on USB cannot be opened ({error.strerror}). If it is running a program of yours, end that. "
        "Otherwise plug it in again."
    )
