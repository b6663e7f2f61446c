"""The runner's frames to a leJOS NXT, one to a packet. Opening the link starts the runner if the menu is showing."""

import contextlib
import time
from collections.abc import Iterator

from nxt.telegram import Opcode, Telegram
from typing_extensions import override

from host.boards.nxt.identify import PROBE_REPLY, require_file, require_firmware
from host.boards.nxt.port import SILENCE_ADVICE, NxtLink, NxtPort, brick_errors
from host.link import protocol
from host.link.transport import HungUp, LinkLost, NoReply, NotRunning, Trace, Transport, WrongRobot
from host.support.clock import clock_of
from host.support.errors import GapwalkError

PROGRAM = "gapwalk.nxj"
# The menu refuses connections while it beeps after an upload, and for a few seconds while it starts.
_REFUSING_SECONDS = 5.0
# Well within the idle time after which a runner leaves.
_SURELY_RUNNING_SECONDS = protocol.IDLE_EXIT_MS / 1000 / 2
_CHANGE_SECONDS = 20.0  # between the menu and a program, each of which sets up USB and Bluetooth afresh
_HANG_UP_SECONDS = 0.5
_PAUSE_SECONDS = 0.05


class PacketTransport:
    reply_seconds = 0.5
    boot_seconds = 3.0
    poll_seconds = 0.5
    silence_advice = SILENCE_ADVICE

    def __init__(self, name: str, trace: Trace, may_start: bool) -> None:
        self._name, self._trace = name, trace
        self._open(may_start)

    def send(self, frame: bytes) -> None:
        with _hang_ups():
            if self._may_lead_to_the_menu():
                self._port.receive(0)  # fails if the cable has been out, and so might lead to another brick
                self._port.close()
                self._open()
            self._port.send(frame)

    def receive(self, seconds: float) -> bytes | None:
        with _hang_ups():
            frame = self._port.receive(seconds)
        if frame == b"":
            raise HungUp(f"The program on the NXT has ended the connection. {SILENCE_ADVICE}")
        if frame:
            self._heard_at = time.time()
        if self._probed and frame == PROBE_REPLY:
            return None  # it is late, and would be mistaken for a refusal
        self._probed &= frame is None
        return frame

    def close(self) -> None:
        with contextlib.closing(self._port), contextlib.suppress(LinkLost):
            if not self._may_lead_to_the_menu():
                self._port.send(b"")  # so that the runner waits for the next host
                if self._port.is_usb:
                    # leJOS never serves USB again if the next host's reset comes before the runner has read that.
                    _await_hang_up(self._port)

    def _open(self, may_start: bool = True) -> None:
        self._port = _reach(self._name, self._trace, runner=True, may_start=may_start)
        self._probed = True
        self._heard_at = time.time()  # unlike the monotonic clock, it goes on while this computer sleeps

    def _may_lead_to_the_menu(self) -> bool:
        """Whether the runner may have left since it last answered.

        A USB link outlives the runner, and the menu hangs on any packet, whose length reads as "start a program".
        """
        return self._port.is_usb and time.time() - self._heard_at > _SURELY_RUNNING_SECONDS


class NxtLejosLink(NxtLink):
    @override
    def open(self, port: str, trace: Trace, may_start: bool) -> Transport:
        return PacketTransport(port, trace, may_start)


def open_menu(port: str, trace: Trace) -> NxtPort:
    """Open the port to the menu, which alone takes files. A runner is first asked to leave."""
    return _reach(port, trace, runner=False)


@contextlib.contextmanager
def _hang_ups() -> Iterator[None]:
    """Report a lost link as HungUp. leJOS drops its links when a program ends, just as if the brick were gone."""
    try:
        yield
    except (LinkLost, NoReply) as error:
        raise HungUp(str(error)) from error


def _reach(name: str, trace: Trace, *, runner: bool, may_start: bool = False) -> NxtPort:
    """Open the port to the runner or to the menu. If the other one answers, make the brick switch."""
    clock = clock_of(name)
    deadline, changing = clock.now() + _REFUSING_SECONDS, False
    while True:
        try:
            with contextlib.ExitStack() as cleanup, brick_errors():
                port = cleanup.enter_context(contextlib.closing(NxtPort(name, trace)))
                if (require_firmware(port, "lejos") == "lejos runner") == runner:
                    cleanup.pop_all()
                    return port
                if runner and not may_start:
                    raise NotRunning
                if runner:
                    _start_runner(port)
                else:
                    _end_runner(port)
                if not changing:
                    deadline, changing = clock.now() + _CHANGE_SECONDS, True
                advice = SILENCE_ADVICE
        except WrongRobot:
            raise
        except GapwalkError as error:
            # In a change the brick can come back as a new USB device, which at first we may not open.
            if not changing and (not isinstance(error, LinkLost) or clock.now() >= deadline):
                raise
            advice = str(error)
        if changing and clock.now() >= deadline:
            raise NoReply(f"The NXT did not {'start' if runner else 'leave'} gapwalk's program. {advice}")
        clock.sleep(_PAUSE_SECONDS)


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
    """Wait until the brick has acted on what was just sent. Closing a Bluetooth port at once could discard it."""
    with contextlib.suppress(LinkLost):
        while port.receive(_HANG_UP_SECONDS):
            pass
