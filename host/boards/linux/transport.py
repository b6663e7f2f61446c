"""The runner's frames through the standard input and output of its program, here or at the far end of ssh."""

import queue
import subprocess
import tempfile
import threading
from contextlib import suppress

from host.boards.linux.linux_helpers import EMULATED, EXIT_BUSY, FOLDER, PROGRAM, READY
from host.boards.linux.shell import Shell
from host.link.serial_framing import Decoder, encode
from host.link.transport import HungUp, LinkLost, NotFlashed, Trace
from host.support.errors import GapwalkError

_NO_PROGRAM = 90
_START = f"test -x {FOLDER}/{PROGRAM} || exit {_NO_PROGRAM}; exec {FOLDER}/{PROGRAM} --link"
_READY_SECONDS, _END_SECONDS = 60, 3


class PipeTransport:
    """Starts the program, which lasts until its pipe closes."""

    reply_seconds = 0.5
    boot_seconds = 10.0
    poll_seconds = 0.2
    silence_advice = "Check the robot's power and its network."

    def __init__(self, shell: Shell, trace: Trace) -> None:
        self._shell, self._trace = shell, trace
        self.is_emulated = False
        self._frames = queue.SimpleQueue[bytes | None]()  # None: the pipe has closed
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115
        # In a session of its own, so that after Ctrl-C the host can still ask the robot to stop.
        self._process = subprocess.Popen(
            shell.command(_START),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._messages,
            start_new_session=True,
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        threading.Thread(target=self._listen, name="linux link", daemon=True).start()
        try:
            self._wait_until_ready()
        except BaseException:
            self.close()
            raise

    def send(self, frame: bytes) -> None:
        self._trace("sent", data := encode(frame))
        with suppress(OSError):  # `receive` says why the program has ended
            self._input.write(data)

    def receive(self, seconds: float) -> bytes | None:
        try:
            frame = self._frames.get(timeout=seconds)
        except queue.Empty:
            return None
        if frame is None:
            self._frames.put(None)
            code, printed = self._end()
            raise self._shell.ssh_failure(code, printed) or HungUp(
                f"The robot's program has ended. {self._shell.quote(printed) if printed else self.silence_advice}"
            )
        self._trace("received", encode(frame))
        return frame

    def close(self) -> None:
        self._end()
        self._messages.close()

    def _listen(self) -> None:
        decoder = Decoder()
        with self._output:
            while data := self._output.read(4096):
                for frame in decoder.feed(data):
                    self._frames.put(frame)
        self._frames.put(None)

    def _wait_until_ready(self) -> None:
        """Skip what a login prints, up to the program's first frame."""
        try:
            while (frame := self._frames.get(timeout=_READY_SECONDS)) != READY:
                if frame is None:
                    raise self._why_not_started(*self._end())
                self.is_emulated |= frame == EMULATED
        except queue.Empty:
            raise LinkLost(f"The program on {self._shell.port} did not start. {self.silence_advice}") from None

    def _why_not_started(self, code: int, printed: bytes) -> GapwalkError:
        if code == _NO_PROGRAM:
            return NotFlashed(f"{self._shell.port} has no program of gapwalk's yet. Run `gapwalk flash`.")
        # A program that cannot start counts as none, since another build may need other devices.
        kind = LinkLost if code == EXIT_BUSY else NotFlashed
        return self._shell.ssh_failure(code, printed) or kind(self._shell.quote(printed))

    def _end(self) -> tuple[int, bytes]:
        """Close the pipe, which ends the program. Return its exit code and its messages."""
        with suppress(OSError):
            self._input.close()
        try:
            self._process.wait(_END_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._messages.seek(0)
        return self._process.wait(), self._messages.read()
