"""The program on an emulated brick: it runs the downloaded image, in lockstep with the plant."""

import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from host.boards.bricks.lockstep import CLOSED, DARK, MOTOR_PORTS, SENSOR_PORTS, Lockstep, Report
from host.boards.emulation.robot import EmulatedRobot
from host.devices.pulsed import BRICK_RANGE_US, BRICK_STILL_US

_FRESH_BATTERY_MV = 8000
_PRESS_MS = 200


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
        self._inbox: deque[bytes] = deque()
        self._child: Lockstep | None = None
        self._battery_mv, self._pressed_ms, self._asleep_ms, self.is_driving = _FRESH_BATTERY_MV, 0, 0, False

    @property
    def running(self) -> bool:
        return self._child is not None

    def start(self, image: bytes) -> None:
        self.stop()
        path = Path(self._folder.name) / "image"
        path.write_bytes(image)
        path.chmod(0o700)
        self._inbox.clear()
        self._child, self._asleep_ms = Lockstep(path), 0
        self._follow(self._child.report())

    def run(self, milliseconds: int) -> None:
        """Let this much time pass. The program goes on each time that it wakes."""
        self._asleep_ms -= milliseconds
        while self._child is not None and self._asleep_ms <= 0:
            self._robot.sense(self._ports)
            message = self._inbox.popleft() if self._inbox else None
            self._child.answer(self._ports.levels, self._battery_mv, self._pressed_ms > 0, message)
            self._follow(self._child.report())

    def deliver(self, message: bytes) -> None:
        self._inbox.append(message)

    def stop(self) -> None:
        child, self._child = self._child, None
        if child is not None:
            child.close()
            self._move([None] * len(MOTOR_PORTS), 0)

    def press_button(self) -> None:
        self._pressed_ms = _PRESS_MS

    def set_battery(self, millivolts: int) -> None:
        self._battery_mv = millivolts

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()

    def _follow(self, report: Report | None) -> None:
        if report is None:
            self.stop()
            return
        if report.message is not None:
            self._send(report.message)
        self._asleep_ms += report.milliseconds
        self._pressed_ms -= report.milliseconds
        self._move(report.powers, report.milliseconds)

    def _move(self, powers: Sequence[float | None], milliseconds: int) -> None:
        self._ports.powers = powers
        commands = self._robot.commands(self._ports)
        was_driving, self.is_driving = self.is_driving, any(command is not None for command in commands)
        self._robot.plant.move(commands, milliseconds / 1000)
        if was_driving and not self.is_driving:
            self._robot.plant.put_back()
