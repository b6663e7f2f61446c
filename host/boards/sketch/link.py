"""The link to a sketch: a serial port, or Wi-Fi with a login."""

from functools import partial

from typing_extensions import override

from host.boards.base import Link
from host.boards.sketch.sketch_helpers import board_of
from host.boards.sketch.wifi_helpers import key_path, read_key
from host.link.login import NoLogin, WrongKey, log_in
from host.link.serial_transport import Options, SerialTransport
from host.link.transport import Trace, Transport

_UPLOAD_AGAIN = "run `gapwalk flash --force` by cable, or `gapwalk generate` and upload the sketch again"


class SketchLink(Link):
    @override
    def open(self, port: str, trace: Trace, may_start: bool) -> Transport:
        options, target = self.checked_options(Options), self.target
        if not (board_of(target).wifi and port.lower().startswith("socket://")):
            return SerialTransport(port, options, trace, target.upload_advice)
        # No bootloader listens here, and the robot drops a silent client if others are waiting.
        at_once = options.model_copy(update={"start_seconds": 0})
        connect = partial(SerialTransport, port, at_once, trace, target.upload_advice)
        try:
            return log_in(connect, partial(read_key, target))
        except WrongKey:
            raise WrongKey(
                f"The robot at {port} has another key than {key_path(target)}. Replace that file with the wifi_key.h "
                f"that its sketch was generated with. Or, to give the robot this key, {_UPLOAD_AGAIN}."
            ) from None
        except NoLogin:
            raise NoLogin(
                f"The robot at {port} runs a sketch that asks for no key, so anyone who can reach it can drive it. "
                f"To give it a key, {_UPLOAD_AGAIN}."
            ) from None
