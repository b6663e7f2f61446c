"""Proving to a robot on Wi-Fi that we hold its key, without sending the key. See docs/protocol.md.

The sketch takes its constants from here.
"""

import hmac
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from host.link import protocol
from host.link.transport import LinkLost, Transport, WrongRobot

VERSION = 1
CHALLENGE_BYTES = 16
PROOF_BYTES = 16
CHALLENGE_MS = 30_000  # how long a challenge stays valid if nobody logs in
# It has the form of a request with an unknown command, so that a runner with no login answers it too.
HELLO = protocol.seal(0, 0xFE, bytes([VERSION]))
CHALLENGE_PREFIX = b"prove"
WELCOME = b"welcome"
_UNKNOWN_COMMAND = protocol.seal(0, protocol.Status.BAD_REQUEST)
_ANSWER_SECONDS = 2.0
_LOGIN_SECONDS = 12.0


class WrongKey(WrongRobot):
    """The robot has another key."""


class NoLogin(WrongRobot):
    """A runner answers, but its firmware has no login."""


def is_challenge(frame: bytes) -> bool:
    return frame.startswith(CHALLENGE_PREFIX) and len(frame) == len(CHALLENGE_PREFIX) + CHALLENGE_BYTES


def proof(key: bytes, challenge: bytes) -> bytes:
    """Return the answer to a challenge: the first bytes of the whole frame's HMAC-SHA256."""
    return hmac.digest(key, challenge, "sha256")[:PROOF_BYTES]


def log_in(connect: Callable[[], Transport], read_key: Callable[[], bytes]) -> Transport:
    """Connect and log in, and return the open transport. The key is read only if the robot asks for it.

    A robot with many clients drops some connections. Its challenge stays valid, so the login resumes on a new one.
    """
    message, give_up = HELLO, time.monotonic() + _LOGIN_SECONDS
    while time.monotonic() < give_up:
        transport = connect()
        with ExitStack() as on_failure, suppress(LinkLost):
            on_failure.callback(transport.close)
            while time.monotonic() < give_up and (answer := _ask(transport, message)):
                if answer == WELCOME:
                    on_failure.pop_all()
                    return transport
                if answer == _UNKNOWN_COMMAND:
                    raise NoLogin
                last, message = message, proof(read_key(), answer)
                if message == last:  # the robot has repeated its challenge
                    raise WrongKey
    raise LinkLost(
        "The connection opens, but no robot answers the login. Check that --port is the address that the board prints "
        "on USB, and that nothing else keeps connecting to it."
    )


def _ask(transport: Transport, message: bytes) -> bytes | None:
    """Send the message once, and return the answer. A serial bridge may pass on noise and old replies first."""
    transport.send(message)
    deadline = time.monotonic() + _ANSWER_SECONDS
    while (left := deadline - time.monotonic()) > 0:
        frame = transport.receive(left) or b""
        if frame in (WELCOME, _UNKNOWN_COMMAND) or is_challenge(frame):
            return frame
    return None
