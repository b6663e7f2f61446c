"""The runner's frames over a serial cable, to a board that starts in a bootloader.

Opening the port resets an Arduino, and so does a power dip. The Mega's bootloader then stays for as long as bytes keep
coming. So the host holds its frame back, after opening and whenever the board has fallen silent, until the firmware
announces itself with a flag byte or the bootloader must have given up.
"""

from collections import deque
from contextlib import suppress

from pydantic import Field

from host.link.serial_framing import FLAG, Decoder, encode
from host.link.serial_port import link_errors, open_serial
from host.link.transport import Trace
from host.support.clock import clock_of
from host.support.files import Model

_UNANSWERED_BEFORE_HOLDING = 4
_LONGEST_READ = 1024


class Options(Model):
    """The keys of the target's [link] table."""

    baud: int
    start_seconds: float  # the longest that the bootloader waits if it hears nothing
    linger_seconds: float  # the longest that it waits once it has heard something
    reply_seconds: float = Field(default=0.25, gt=0, le=10)


class SerialTransport:
    """Carries frames over a serial port, and holds them back while the bootloader may be listening."""

    poll_seconds = 0.2

    def __init__(self, port: str, options: Options, trace: Trace, upload_advice: str) -> None:
        self.reply_seconds = options.reply_seconds
        self.silence_advice = f"Check that the board has power and that this is its port. {upload_advice}"
        self.boot_seconds = options.start_seconds + options.linger_seconds + 2
        self._port, self._options, self._trace = port, options, trace
        self._serial, self._clock = open_serial(port, options.baud), clock_of(port)
        self._decoder = Decoder()
        self._frames: deque[bytes] = deque()
        self._held = b""
        self._hold_until = self._clock.now() + options.start_seconds
        self._unanswered = 0

    def send(self, frame: bytes) -> None:
        if self._unanswered >= _UNANSWERED_BEFORE_HOLDING:
            self._unanswered = 0
            self._hold_until = self._clock.now() + self._options.linger_seconds
        self._held = encode(frame)
        self._release()

    def receive(self, seconds: float) -> bytes | None:
        deadline = self._clock.now() + seconds
        while not self._frames:
            self._listen()
            self._release()
            if self._clock.now() >= deadline:
                break
        return self._frames.popleft() if self._frames else None

    def close(self) -> None:
        self._serial.close()

    def _listen(self) -> None:
        with link_errors(self._port):
            data = self._serial.read(1)
        with suppress(OSError):  # keep what came before the port closed; the next read fails too
            # A socket reports only one waiting byte at a time.
            while (waiting := self._serial.in_waiting) and len(data) < _LONGEST_READ:
                data += self._serial.read(waiting)
        if data:
            self._trace("received", data)
            self._frames.extend(self._decoder.feed(data))
        if FLAG in data:
            self._hold_until, self._unanswered = 0, 0

    def _release(self) -> None:
        if self._held and self._clock.now() >= self._hold_until:
            data, self._held = self._held, b""
            self._unanswered += 1
            self._trace("sent", data)
            with link_errors(self._port):
                self._serial.write(data)
