"""The program on an emulated brick: it runs the downloaded image, in lockstep with the plant."""

import queue
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from host.boards.bricks.lockstep import CLOSED, DARK, MOTOR_PORTS, SENSOR_PORTS, Lockstep
from host.boards.emulation.robot import EmulatedRobot
from host.devices.pulsed import BRICK_RANGE_US, BRICK_STILL_US

_FRESH_BATTERY_MV = 8000
_PRESS_MS = 200
_RESTING_SPEED = 20  # a brick at rest need not keep a core busy


class BrickPorts:
    """A brick's sensor and motor ports, as the pins that devices are wired to."""

    def __init__(self) -> None:
        self.levels = [DARK] * len(SENSOR_PORTS)  # as the firmware samples them
        self.powers: Sequence[float | None] = [None] * len(MOTOR_PORTS)

    def set_reading(self, pin: str, reading: float) -> None:
        # More light gives a lower level, and the runner turns that round.
        self.levels[SENSOR_PORTS.index(pin)] = min(DARK, max(0, DARK - round(reading)))

    def set_switch(self, pin: str, closed: bool) -> None:
        self.levels[SENSOR_PORTS.index(pin)] = CLOSED if closed else DARK

    def pulse_us(self, pin: str) -> float:
        power = self.powers[MOTOR_PORTS.index(pin)]
        return 0 if power is None else BRICK_STILL_US + BRICK_RANGE_US * power


class BrickProgram:
    """Runs an image in a child process, and moves the plant by as much time as the program lets pass."""

    speed = 200.0

    def __init__(self, robot: EmulatedRobot, send: Callable[[bytes], None]) -> None:
        self._robot, self._send = robot, send
        self._folder = tempfile.TemporaryDirectory(prefix="gapwalk-brick-")
        self._ports = BrickPorts()
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._child: tuple[Lockstep, threading.Thread] | None = None
        self._battery_mv, self._pressed_ms, self._driving = _FRESH_BATTERY_MV, 0, False

    @property
    def running(self) -> bool:
        return self._child is not None and self._child[1].is_alive()

    def start(self, image: bytes) -> None:
        self.stop()
        path = Path(self._folder.name) / "image"
        path.write_bytes(image)
        path.chmod(0o700)
        program = Lockstep(path)
        self._inbox = queue.SimpleQueue()
        thread = threading.Thread(target=self._follow, args=(program,), daemon=True)
        self._child = program, thread
        thread.start()

    def deliver(self, message: bytes) -> None:
        self._inbox.put(message)

    def stop(self) -> None:
        if self._child is not None:
            program, thread = self._child
            program.process.kill()
            thread.join()
            self._child = None

    def press_button(self) -> None:
        self._pressed_ms = _PRESS_MS

    def set_battery(self, millivolts: int) -> None:
        self._battery_mv = millivolts

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()

    def _follow(self, program: Lockstep) -> None:
        with closing(program):
            while report := program.report():
                if report.message is not None:
                    self._send(report.message)
                self._move(report.powers, report.milliseconds)
                pressed, self._pressed_ms = self._pressed_ms > 0, max(0, self._pressed_ms - report.milliseconds)
                message = self._next_message(report.milliseconds)
                self._robot.sense(self._ports)
                program.answer(self._ports.levels, self._battery_mv, pressed, message)
        self._move([None] * len(MOTOR_PORTS), 0)

    def _next_message(self, milliseconds: int) -> bytes | None:
        try:
            return self._inbox.get(not self._driving, milliseconds / 1000 / _RESTING_SPEED)
        except queue.Empty:
            return None

    def _move(self, powers: Sequence[float | None], milliseconds: int) -> None:
        self._ports.powers = powers
        commands = self._robot.commands(self._ports)
        was_driving, self._driving = self._driving, any(command is not None for command in commands)
        self._robot.plant.move(commands, milliseconds / 1000)
        if was_driving and not self._driving:
            self._robot.plant.put_back()
