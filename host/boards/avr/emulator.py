"""An Arduino behind a pty: libsimavr runs the stock bootloader and whatever is flashed through it."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from host.boards.avr.chip import Bus, harness
from host.boards.avr.wired_board import STEP_SECONDS, WiredBoard, find_bootloader
from host.boards.emulation.pty_port import PtyPort
from host.boards.emulation.robot import EmulatedRobot
from host.target import Target

# Emulated seconds after the host's last byte for which the board runs flat out. After that it keeps to real time, so
# that its time-outs fire only if the host is really silent.
_HURRY_DRIVING, _HURRY_STILL = 1.0, 0.04
# Emulated seconds of no pulses and no traffic, past every time-out, after which time stops until something happens.
_REST_AFTER = 12.0


class EmulatedArduino:
    speed = 25.0

    def __init__(self, board: WiredBoard, robot: EmulatedRobot, pty: PtyPort) -> None:
        self.port = pty.path
        self._board, self._robot, self._pty = board, robot, pty
        self._lock = threading.Lock()
        self._heard_at = float("-inf")
        self._active_at = 0.0
        self._stopping = False
        self.failure: Exception | None = None

    @property
    def seconds(self) -> float:
        """Emulated time."""
        return self._board.chip.seconds

    @property
    def pulses_us(self) -> list[float]:
        """Each actuator's pulse width, or 0."""
        return self._board.chip.pulses()[0]

    def reset(self) -> None:
        with self._touching():
            self._board.chip.dip_pca9685()
            self._restart()

    def dip_servo_power(self) -> None:
        """Restart the PCA9685 alone, if there is one."""
        with self._touching():
            self._board.chip.dip_pca9685()

    def set_servo_bus(self, state: Bus) -> None:
        with self._touching():
            self._board.chip.set_bus(state)

    def unplug(self) -> None:
        self._pty.unplug()

    def plug(self) -> None:
        self._pty.plug()

    def press_button(self) -> None:
        with self._touching():
            self._board.press_button()

    def set_battery(self, millivolts: int) -> None:
        self._board.battery_mv = millivolts

    def serve(self) -> None:
        try:
            while not self._stopping:
                started = time.monotonic()
                with self._lock:
                    self._step()
                self._pace(started)
        except Exception as error:
            # A user's plant can fail. With the port gone, the host does not wait for a dead board.
            self.failure = error
            self._pty.unplug()

    def stop(self) -> None:
        self._stopping = True
        self._pty.wake()

    @contextmanager
    def _touching(self) -> Iterator[None]:
        with self._lock:
            self._active_at = self.seconds
            yield
        self._pty.wake()

    def _restart(self) -> None:
        self._board.reset()
        self._heard_at, self._active_at = float("-inf"), self.seconds

    def _step(self) -> None:
        # Read first: bytes of a new client must not reach the board before its reset.
        from_host = self._pty.read()
        if self._pty.was_opened():
            self._restart()
        received = self._robot.to_robot(from_host)
        sent = self._robot.to_host(self._board.step(received))
        if from_host or received:
            self._heard_at = self.seconds
        if received or sent or self._board.is_driving:
            self._active_at = self.seconds
        if self._pty.was_opened():
            self._restart()
        else:
            self._pty.write(sent)

    def _pace(self, started: float) -> None:
        if self.seconds - self._heard_at < (_HURRY_DRIVING if self._board.is_driving else _HURRY_STILL):
            return
        resting = self.seconds - self._active_at > _REST_AFTER
        self._pty.wait(None if resting else max(0, started + STEP_SECONDS - time.monotonic()))


def check_tools(target: Target) -> None:
    find_bootloader(target)
    harness()


@contextmanager
def emulate(target: Target, robot: EmulatedRobot) -> Iterator[EmulatedArduino]:
    """A board with a bootloader and no program. It runs in a thread, so it ends with this process."""
    board = WiredBoard(target, robot)
    with closing(board.chip), PtyPort() as pty:
        emulator = EmulatedArduino(board, robot, pty)
        thread = threading.Thread(target=emulator.serve, name="simavr", daemon=True)
        thread.start()
        try:
            yield emulator
        finally:
            emulator.stop()
            thread.join()
            if emulator.failure is not None:
                raise emulator.failure
