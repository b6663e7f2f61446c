"""For the tests of the bricks' wires, which need no robot behind them."""

from contextlib import closing
from pathlib import Path

from host.boards.base import FlashJob, Image
from host.boards.catalog import flasher_of, link_of
from host.boards.emulation.robot import EmulatedRobot
from host.boards.rcx.framing import FRAME_BLOCK, FRAME_REPLY, TOGGLE, Opcode, open_block
from host.hardware.target import load_target
from host.link import protocol
from host.link.connection import Connection
from host.link.protocol import Command, Status
from host.link.transport import no_trace
from host.support.clock import clock_of

BRICKOS = Path("/usr/lib/brickos/brickOS.srec")


RCX_LEJOS, NXT_LEJOS, NXT_MAILBOX = (link_of(load_target(name)) for name in ("rcx-lejos", "nxt-lejos", "nxt-nxc"))


def flash(target, image, port, **options):
    flasher_of(load_target(target)).flash(FlashJob(image, port, **options))


def bare_robot(**wires):
    return EmulatedRobot(devices=None, plant=None, **wires)


def losing(*numbers):
    """A wire that loses these of the pieces that cross it, counted from 1."""
    count = 0

    def wire(data):
        nonlocal count
        count += bool(data)
        return b"" if count in numbers else data

    return wire


def image_of(folder, data):
    path = folder / "program"
    path.write_bytes(data)
    return Image(path, len(data), 0)


class Parrot:
    """In a runner's place. It answers any command with the first arguments, and leaves on EXIT."""

    speed, is_driving = 1.0, False

    def __init__(self, send):
        self.send, self.running, self.image = send, False, None

    def start(self, image):
        self.running, self.image = True, image

    def run(self, milliseconds):
        pass

    def deliver(self, frame):
        if (request := protocol.unseal(frame)) is not None:
            sequence, command, arguments = request
            known = command in list(Command)
            self.reply(protocol.seal(sequence, Status.OK if known else Status.BAD_REQUEST, arguments[:20]))
            self.running = command != Command.EXIT

    def reply(self, frame):
        self.send(frame)

    def stop(self):
        self.running = False

    close = stop


class RcxParrot(Parrot):
    def deliver(self, message):
        if message[0] & ~TOGGLE == Opcode.BLOCK:
            number, data = open_block(message)
            if number == FRAME_BLOCK:
                super().deliver(data[1 : 1 + data[0]])

    def reply(self, frame):
        self.send(bytes([FRAME_REPLY, len(frame)]) + frame)


def connect(link, port):
    """As the host's commands do, with the short waits that an emulator allows."""
    return closing(Connection(lambda: link.open(port, no_trace, True), 20.0, lambda news: None, clock_of(port)))


def repeats(connection, words=b"polly"):
    return connection.ask(Command.SENSE, words) == (Status.OK, words[:20])
