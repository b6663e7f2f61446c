"""The link to a Linux computer: the pipe of its program, or an emulator's port."""

from collections.abc import Iterator

from typing_extensions import override

from host.boards.base import Finding, Link
from host.boards.emulation.launch import emulated_speed
from host.boards.linux.checks import examine_computer
from host.boards.linux.shell import PORT_ADVICE, Shell
from host.boards.linux.transport import PipeTransport
from host.codegen.firmware import Firmware
from host.link.serial_transport import Options, SerialTransport
from host.link.transport import Trace, Transport

_EMULATORS_PORT = Options(baud=115_200, start_seconds=1, linger_seconds=0)


class LinuxLink(Link):
    port_advice = PORT_ADVICE

    @override
    def open(self, port: str, trace: Trace, may_start: bool) -> Transport:
        if emulated_speed(port):
            return SerialTransport(port, _EMULATORS_PORT, trace, self.target.upload_advice)
        return PipeTransport(Shell(port), trace)

    @override
    def check_port(self, port: str) -> None:
        if not emulated_speed(port):
            Shell(port).command("")

    @override
    def examine(self, port: str, firmware: Firmware | None) -> Iterator[Finding]:
        if not emulated_speed(port):
            yield from examine_computer(Shell(port), self.target, firmware)
