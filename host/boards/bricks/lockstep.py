"""A brick's program as a child process, whose clock moves only as far as it is allowed to.

The program is built against the files in stand_ins/. When it sleeps, and when it sends, it writes a report and waits
for the answer. Numbers are little-endian, and a length of 0xFFFF means no message.

    report: u16 milliseconds, 3 x i16 power (-1000 to 1000, or released), u16 length, message
    answer: 4 x u16 raw level (the highest is dark or open), u16 battery mV, u8 button, u16 length, message
"""

import contextlib
import select
import struct
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from host.boards.bricks.java import JAVA, MAIN_CLASS
from host.devices.base import FULL_READING

MOTOR_PORTS, SENSOR_PORTS = "ABC", "1234"
DARK, CLOSED = FULL_READING, 180
_REPORT = struct.Struct("<H3hH")
_ANSWER = struct.Struct("<4HHBH")
_NO_MESSAGE, _RELEASED, _FULL_POWER = 0xFFFF, -32768, 1000
_HUNG_SECONDS = 60


class Report(NamedTuple):
    """What the program says each time that it sleeps or sends."""

    milliseconds: int  # how long the motors run with these powers
    powers: list[float | None]  # of each motor port, from -1 to 1; None if released
    message: bytes | None


class Lockstep:
    """The child process, which waits after each `report` until it gets an `answer`."""

    def __init__(self, image: Path) -> None:
        java = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", str(image), MAIN_CLASS)
        command = [str(image)] if image.read_bytes().startswith(b"\x7fELF") else [JAVA.find(), *java]
        # In a session of its own, since Ctrl-C on the host does not reach a real brick.
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self.process.stdout and self.process.stdin
        self._reports, self._answers = self.process.stdout, self.process.stdin

    def report(self) -> Report | None:
        """Wait for the program's next report. Return None if it has ended, or hangs."""
        if not select.select([self._reports], [], [], _HUNG_SECONDS)[0]:
            return None
        head = self._reports.read(_REPORT.size)
        if len(head) < _REPORT.size:
            return None
        milliseconds, *powers, length = _REPORT.unpack(head)
        message = None if length == _NO_MESSAGE else self._reports.read(length)
        return Report(milliseconds, [None if power == _RELEASED else power / _FULL_POWER for power in powers], message)

    def answer(self, levels: Sequence[int], battery_mv: int, button_down: bool, message: bytes | None) -> None:
        """Give the program its sensor levels and any message, which lets it go on."""
        head = _ANSWER.pack(*levels, battery_mv, button_down, _NO_MESSAGE if message is None else len(message))
        with contextlib.suppress(BrokenPipeError):  # the next report says that it has ended
            self._answers.write(head + (message or b""))
            self._answers.flush()

    def close(self) -> None:
        self.process.kill()
        with contextlib.suppress(BrokenPipeError), self.process:
            pass
