import errno
import os
import time
from functools import partial

import pytest

from host.boards.emulation.server import serving
from host.boards.nxt.lego.emulator import LegoNxt
from host.boards.rcx.tower import Tower
from host.link import connection as connection_module
from host.link import protocol
from host.link.connection import Connection
from host.link.protocol import Command, Status
from host.link.serial_port import open_serial
from host.link.transport import LinkLost, NoReply, no_trace
from host.support.errors import GapwalkError
from tests.boards.brick_support import NXT_LEJOS, NXT_MAILBOX, Parrot, bare_robot
from tests.boards.nxt.support import greeting


class Robot:
    reply_seconds = boot_seconds = 0.02
    silence_advice = ""

    def __init__(self, build_id=1):
        self.build_id, self.plugged, self.reply = build_id, True, None

    def send(self, frame):
        if not self.plugged:
            raise LinkLost("The port went away.")
        self.reply = protocol.seal(frame[0], Status.OK, greeting(self.build_id) if frame[1] == Command.GREET else b"")

    def receive(self, seconds):
        return self.reply

    def close(self):
        pass


@pytest.fixture(autouse=True)
def quick_reopening(monkeypatch):
    monkeypatch.setattr(connection_module, "_REOPEN_SECONDS", 0.01)


def ask_after_unplugging(patience, *reopenings):
    """Each reopening is tried once, and the last one from then on."""
    openers = iter([Robot, *reopenings])
    connection = Connection(lambda: next(openers, reopenings[-1])(), 1.0, lambda news: None)
    connection.greet()
    connection.patience_seconds, connection.transport.plugged = patience, False
    return connection.ask(Command.STOP)


def silent():
    raise NoReply("Nothing answers.")


def refused(number, opener, *arguments):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "open", refuse)
        opener(*arguments)


@pytest.mark.parametrize(
    "hitch",
    [
        silent,
        *(partial(refused, number, open_serial, "/dev/ttyACM0", 9600) for number in (errno.EBUSY, errno.EACCES)),
        *(partial(refused, number, Tower, "/dev/usb/legousbtower0") for number in (errno.EBUSY, errno.EACCES)),
    ],
)
def test_the_wait_outlasts_a_port_that_is_silent_busy_or_forbidden_at_first(hitch):
    assert ask_after_unplugging(5, hitch, hitch, Robot) == (Status.OK, b"")


def test_the_last_cause_is_reported_when_patience_runs_out():
    began = time.monotonic()
    with pytest.raises(GapwalkError, match="no permission"):
        ask_after_unplugging(0.3, silent, partial(refused, errno.EACCES, open_serial, "/dev/ttyACM0", 9600))
    assert time.monotonic() - began >= 0.3


def test_with_no_patience_a_lost_port_is_reported():
    with pytest.raises(LinkLost, match="went away"):
        ask_after_unplugging(0, Robot)


def test_another_build_ends_the_wait_at_once():
    with pytest.raises(GapwalkError, match="has build 00000002"):
        ask_after_unplugging(5, silent, partial(Robot, build_id=2), Robot)


@pytest.mark.parametrize(("link", "message"), [(NXT_LEJOS, "needs leJOS"), (NXT_MAILBOX, "does not have gapwalk's")])
def test_a_brick_with_another_firmware_or_without_the_program_ends_the_wait_at_once(link, message):
    with serving(LegoNxt(bare_robot(), Parrot)) as brick, pytest.raises(GapwalkError, match=message):
        ask_after_unplugging(5, partial(link.open, brick.port, no_trace, True), Robot)
