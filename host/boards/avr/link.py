"""The link to an AVR board: a serial cable, or a bridge to one."""

from typing_extensions import override

from host.boards.base import Link
from host.link.serial_transport import Options, SerialTransport
from host.link.transport import Trace, Transport


class SerialLink(Link):
    @override
    def open(self, port: str, trace: Trace, may_start: bool) -> Transport:
        return SerialTransport(port, self.checked_options(Options), trace, self.target.upload_advice)
