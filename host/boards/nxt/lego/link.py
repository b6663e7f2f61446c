"""The runner's frames through the mailboxes of LEGO's NXT firmware, one to a message."""

import contextlib

from nxt.error import EmptyMailboxError, NoActiveProgramError
from typing_extensions import override

from host.boards.nxt.identify import require_file, require_firmware
from host.boards.nxt.port import SILENCE_ADVICE, NxtLink, NxtPort, brick_errors
from host.link.transport import NoReply, Trace, Transport

PROGRAM = "gapwalk.rxe"
REQUEST_MAILBOX, REPLY_MAILBOX = 0, 10
_ASK_AGAIN_SECONDS = 0.003


class MailboxTransport:
    """Writes each frame to one mailbox, and polls another for the reply."""

    reply_seconds = 1.0
    boot_seconds = 5.0
    poll_seconds = 0.5
    silence_advice = SILENCE_ADVICE

    def __init__(self, port: NxtPort) -> None:
        self._port, self._brick = port, port.brick

    def send(self, frame: bytes) -> None:
        with brick_errors(), contextlib.suppress(NoReply):
            try:
                self._brick.message_write(REQUEST_MAILBOX, frame)
            except NoActiveProgramError:
                self._brick.start_program(PROGRAM)

    def receive(self, seconds: float) -> bytes | None:
        deadline = self._port.clock.now() + seconds
        with brick_errors(), contextlib.suppress(NoReply, NoActiveProgramError):
            while (message := self._collect()) is None and self._port.clock.now() < deadline:
                self._port.clock.sleep(_ASK_AGAIN_SECONDS)
            return message
        return None

    def close(self) -> None:
        self._port.close()

    def _collect(self) -> bytes | None:
        try:
            message: bytes = self._brick.message_read(REPLY_MAILBOX, 0, True)[1]
        except EmptyMailboxError as error:
            error.__traceback__ = None  # nxt-python raises one object every time, whose traceback would keep growing
            return None
        return message[:-1]  # every message ends with a zero


class MailboxLink(NxtLink):
    @override
    def open(self, port: str, trace: Trace, may_start: bool) -> Transport:
        """Start the program whatever `may_start` says: it is gapwalk's by name, and the firmware can always end it."""
        with contextlib.ExitStack() as cleanup, brick_errors():
            nxt = cleanup.enter_context(contextlib.closing(NxtPort(port, trace)))
            require_firmware(nxt, "lego")
            require_file(nxt, PROGRAM)
            if _running_program(nxt) != PROGRAM:
                stop_program(nxt)
                nxt.brick.start_program(PROGRAM)
                _await_program(nxt, PROGRAM)
            cleanup.pop_all()
        return MailboxTransport(nxt)


def _running_program(port: NxtPort) -> str | None:
    try:
        return str(port.brick.get_current_program_name())
    except NoActiveProgramError:
        return None


def stop_program(port: NxtPort) -> None:
    with contextlib.suppress(NoActiveProgramError):
        port.brick.stop_program()
    _await_program(port, None)


def _await_program(port: NxtPort, name: str | None) -> None:
    """Wait until this program runs, or none. The firmware agrees to a start or stop at once, but acts later."""
    deadline = port.clock.now() + MailboxTransport.boot_seconds
    while _running_program(port) != name:
        if port.clock.now() > deadline:
            raise NoReply(
                f"The NXT did not {'start' if name else 'stop'} the program. If it shows a file error, update LEGO's "
                "firmware to 1.28 or later. Otherwise turn it off and on."
            )
        port.clock.sleep(0.05)
