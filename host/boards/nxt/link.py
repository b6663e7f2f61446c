"""Finding, checking and naming an NXT's port, which is the same under both firmwares."""

from abc import ABC

from typing_extensions import override

from host.boards.base import Link
from host.boards.nxt import usb_port
from host.boards.nxt.bluetooth_port import BluetoothPort


class NxtLink(Link, ABC):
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
