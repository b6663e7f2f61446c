"""The runner's frames to a brickOS RCX. When they go unanswered, it looks who is there and starts the program."""

import time
from collections import deque

from host.boards.rcx.brickos import lnp
from host.boards.rcx.identify import identify, wrong_firmware
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower, check_port, find_ports
from host.link.transport import NotRunning, Trace
from host.target import Target

__all__ = ["check_port", "find_ports", "open_transport"]

_UNANSWERED_BEFORE_LOOKING = 2


class LnpTransport:
    reply_seconds = 1.5
    boot_seconds = 15.0
    poll_seconds = 2.0

    def __init__(self, tower: Tower, may_start: bool) -> None:
        self.silence_advice = OUT_OF_SIGHT
        self._tower, self._may_start = tower, may_start
        self._decoder = lnp.Decoder(lnp.COMPUTER)
        self._frames: deque[bytes] = deque()
        self._unanswered = 0

    def send(self, frame: bytes) -> None:
        if self._unanswered >= _UNANSWERED_BEFORE_LOOKING:
            self._unanswered = 0
            self._look()
        self._unanswered += 1
        self._decoder.clear()
        self._tower.send(lnp.encode(lnp.Packet(lnp.RUNNER, lnp.COMPUTER, frame)))

    def receive(self, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while not self._frames:
            packets = self._decoder.feed(self._tower.read(deadline - time.monotonic()))
            self._frames.extend(packet.data for packet in packets if packet.source == lnp.RUNNER)
            if not self._frames and time.monotonic() >= deadline:
                return None
        self._unanswered, self._may_start, self.silence_advice = 0, True, OUT_OF_SIGHT
        return self._frames.popleft()

    def close(self) -> None:
        self._tower.close()

    def _look(self) -> None:
        found = identify(self._tower, rounds=1)
        if found == "brickos":
            if not self._may_start:
                raise NotRunning
            self.silence_advice = "The RCX has brickOS, but gapwalk's program does not answer. Run `gapwalk flash`."
            self._tower.send(lnp.START_KEY)
        elif found != "silent":
            raise wrong_firmware(found, "brickos", self._tower.port)


def open_transport(target: Target, port: str, trace: Trace, may_start: bool = True) -> LnpTransport:
    return LnpTransport(Tower(port, trace), may_start)
