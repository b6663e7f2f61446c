"""The runner's frames to a leJOS RCX. When they go unanswered, it looks who is there and starts the program."""

import time
from collections import deque

from host.boards.rcx.framing import FRAME_REPLY, Decoder, frame_block, frame_reply_length
from host.boards.rcx.identify import CRASH_ADVICE, DEAF_ADVICE, PROBE_REPLY, identify, start_program, wrong_firmware
from host.boards.rcx.tower import OUT_OF_SIGHT, Tower, check_port, find_ports
from host.link.transport import NotRunning, Trace
from host.target import Target

__all__ = ["check_port", "find_ports", "open_transport"]

_UNANSWERED_BEFORE_LOOKING = 2


class InfraredTransport:
    reply_seconds = 2.0
    boot_seconds = 15.0
    poll_seconds = 2.0

    def __init__(self, tower: Tower, may_start: bool) -> None:
        self.silence_advice = f"{OUT_OF_SIGHT} {DEAF_ADVICE} {CRASH_ADVICE}"
        self._tower, self._may_start = tower, may_start
        self._decoder = Decoder(frame_reply_length)
        self._frames: deque[bytes] = deque()
        self._unanswered = 0
        self._probed = True  # a flasher may just have

    def send(self, frame: bytes) -> None:
        if self._unanswered >= _UNANSWERED_BEFORE_LOOKING:
            self._unanswered = 0
            self._look()
        self._unanswered += 1
        self._decoder.clear()
        self._tower.tell(frame_block(frame))

    def receive(self, seconds: float) -> bytes | None:
        deadline = time.monotonic() + seconds
        while not self._frames:
            for reply in self._decoder.feed(self._tower.read(deadline - time.monotonic())):
                # A late answer to `identify` would pass for a refusal.
                if reply[0] == FRAME_REPLY and not (self._probed and reply[2:] == PROBE_REPLY):
                    self._frames.append(reply[2:])
            if not self._frames and time.monotonic() >= deadline:
                return None
        self._unanswered, self._probed, self._may_start = 0, False, True
        self.silence_advice = f"{OUT_OF_SIGHT} {CRASH_ADVICE}"
        return self._frames.popleft()

    def close(self) -> None:
        self._tower.close()

    def _look(self) -> None:
        self._probed = True
        found = identify(self._tower, rounds=1)
        if found == "lejos":
            if not self._may_start:
                raise NotRunning
            self.silence_advice = "The RCX has a firmware, but gapwalk's program does not start. Run `gapwalk flash`."
            start_program(self._tower)
        elif found not in ("lejos runner", "silent"):
            raise wrong_firmware(found, "lejos", self._tower.port)


def open_transport(target: Target, port: str, trace: Trace, may_start: bool = True) -> InfraredTransport:
    return InfraredTransport(Tower(port, trace), may_start)
