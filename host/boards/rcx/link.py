"""Carrying the runner's frames through an infrared tower. Each firmware says how a frame is wrapped."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

from typing_extensions import override

from host.boards.base import Link
from host.boards.rcx.identify import FirmwareName, identify, wrong_firmware
from host.boards.rcx.tower import Tower, usb_towers
from host.link.transport import NotRunning, Trace, Transport

_UNANSWERED_BEFORE_PROBING = 2


class InfraredTransport(ABC):
    """Carries frames by infrared.

    When they go unanswered it finds out who is there, and starts the program if that is an idle firmware.
    """

    reply_seconds: float
    boot_seconds = 15.0
    poll_seconds = 2.0
    firmware: FirmwareName
    # What the user can do about silence: at first, once the runner has answered, and after a start that did not help.
    silence_advice: str
    advice_once_heard: str
    advice_once_started: str

    def __init__(self, tower: Tower, may_start: bool) -> None:
        self.tower, self._may_start = tower, may_start
        self.may_hear_probe = True  # a flasher may just have asked who is there
        self._frames: deque[bytes] = deque()
        self._unanswered = 0

    @abstractmethod
    def transmit(self, frame: bytes) -> None:
        """Wrap a frame and send it, and forget any reply that was cut short."""

    @abstractmethod
    def frames_in(self, data: bytes) -> list[bytes]:
        """Take more bytes from the tower, and return the runner's frames that they complete."""

    @abstractmethod
    def start_program(self) -> None: ...

    def send(self, frame: bytes) -> None:
        if self._unanswered >= _UNANSWERED_BEFORE_PROBING:
            self._unanswered = 0
            self._probe()
        self._unanswered += 1
        self.transmit(frame)

    def receive(self, seconds: float) -> bytes | None:
        deadline = self.tower.clock.now() + seconds
        while not self._frames:
            self._frames.extend(self.frames_in(self.tower.read(deadline - self.tower.clock.now())))
            if not self._frames and self.tower.clock.now() >= deadline:
                return None
        self._unanswered, self._may_start, self.may_hear_probe = 0, True, False
        self.silence_advice = self.advice_once_heard
        return self._frames.popleft()

    def close(self) -> None:
        self.tower.close()

    def _probe(self) -> None:
        self.may_hear_probe = True
        found = identify(self.tower, rounds=1)
        if found == self.firmware:
            if not self._may_start:
                raise NotRunning
            self.silence_advice = self.advice_once_started
            self.start_program()
        elif found not in (f"{self.firmware} runner", "silent"):
            raise wrong_firmware(found, self.firmware, self.tower.port)


class TowerLink(Link):
    """The link through a tower. A subclass names its firmware's transport."""

    transport: Callable[[Tower, bool], InfraredTransport]

    @override
    def open(self, port: str, trace: Trace, may_start: bool) -> Transport:
        return self.transport(Tower(port, trace), may_start)

    @override
    def find_ports(self) -> list[str]:
        return usb_towers()

    @override
    def check_port(self, port: str) -> None:
        Tower(port).close()
