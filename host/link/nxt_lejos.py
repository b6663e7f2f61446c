"""The runner's frames to a leJOS NXT, one to a packet. Opening the link starts the runner if the menu is showing."""

import contextlib
import time

from nxt.telegram import Opcode, Telegram

from host.link import protocol
from host.link.nxt_listener import PROBE_REPLY, require_file, require_firmware
from host.link.nxt_port import SILENCE_ADVICE, NxtPort, brick_errors, check_port, find_ports
from host.link.transport import LinkLost, NoReply, Trace
from host.target import Target

__all__ = ["PROGRAM", "check_port", "find_ports", "open_menu", "open_transport"]

PROGRAM = "gapwalk.nxj"
_CHANGE_SECONDS = 20.0  # between the menu and a program, each of which sets up USB and Bluetooth afresh
_HANG_UP_SECONDS = 0.5
_PAUSE_SECONDS = 0.05


class PacketTransport:
    reply_seconds = 0.5
    boot_seconds = 3.0
    poll_seconds = 0.5
    silence_advice = SILENCE_ADVICE

    def __init__(self, port: NxtPort) -> None:
        self._port = port
        self._probed = True

    def send(self, frame: bytes) -> None:
        self._port.send(frame)

    def receive(self, seconds: float) -> bytes | None:
        frame = self._port.receive(seconds)
        if frame == b"":
            raise LinkLost(f"The program on the NXT has ended the connection. {SILENCE_ADVICE}")
        if self._probed and frame == PROBE_REPLY:
            return None  # it is late, and would pass for a refusal
        self._probed &= frame is None
        return frame

    def close(self) -> None:
        with self._port, contextlib.suppress(LinkLost):
            self._port.send(b"")  # so that the runner waits for the next host


def open_transport(target: Target, port: str, trace: Trace) -> PacketTransport:
    return PacketTransport(_reach(port, trace, runner=True))


def open_menu(port: str, trace: Trace) -> NxtPort:
    """Only the menu takes files, so a runner is asked to leave."""
    return _reach(port, trace, runner=False)


def _reach(name: str, trace: Trace, *, runner: bool) -> NxtPort:
    deadline = None
    while deadline is None or time.monotonic() < deadline:
        try:
            with contextlib.ExitStack() as cleanup, brick_errors():
                port = cleanup.enter_context(NxtPort(name, trace))
                if (require_firmware(port, "lejos") == "lejos runner") == runner:
                    cleanup.pop_all()
                    return port
                if runner:
                    _start_runner(port)
                else:
                    _end_runner(port)
                deadline = deadline or time.monotonic() + _CHANGE_SECONDS
        except (LinkLost, NoReply):
            if deadline is None:
                raise
        time.sleep(_PAUSE_SECONDS)
    raise NoReply(f"The NXT did not {'start' if runner else 'leave'} gapwalk's program. {SILENCE_ADVICE}")


def _start_runner(port: NxtPort) -> None:
    # nxt-python's start_program waits for a reply that never comes, and a missing file hangs the menu.
    require_file(port, PROGRAM)
    telegram = Telegram(Opcode.DIRECT_START_PROGRAM, reply_req=False)
    telegram.add_filename(PROGRAM)
    port.send(telegram.to_bytes())
    _await_hang_up(port)


def _end_runner(port: NxtPort) -> None:
    # With this sequence number, a menu that got the frame would take it for a telegram that needs no reply.
    port.send(protocol.seal(Telegram.TYPE_REPLY_NOT_REQUIRED, protocol.Command.EXIT))
    _await_hang_up(port)


def _await_hang_up(port: NxtPort) -> None:
    """Closing a Bluetooth port at once could discard what was just sent."""
    with contextlib.suppress(LinkLost):
        while port.receive(_HANG_UP_SECONDS):
            pass
