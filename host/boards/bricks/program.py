"""The program on an emulated brick: it runs the downloaded image, in lockstep with the plant."""

import queue
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from host.boards.bricks.lockstep import CLOSED, DARK, MOTOR_PORTS, SENSOR_PORTS, Lockstep
from host.boards.emulation.robot import EmulatedRobot
from host.target import Target

_FRESH_BATTERY_MV = 8000
_PRESS_MS = 200
_RESTING_SPEED = 20  # a brick at rest need not keep a core busy


def check_tools(target: Target) -> None:
    target.module("toolchain").check_emulator_tools(target)


class BrickProgram:
    speed = 200.0

    def __init__(self, robot: EmulatedRobot, send: Callable[[bytes], None]) -> None:
        self._robot, self._send = robot, send
        self._folder = tempfile.TemporaryDirectory(prefix="gapwalk-brick-")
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
                program.answer(self._levels(), self._battery_mv, pressed, message)
        self._move([None] * len(MOTOR_PORTS), 0)

    def _next_message(self, milliseconds: int) -> bytes | None:
        try:
            return self._inbox.get(not self._driving, milliseconds / 1000 / _RESTING_SPEED)
        except queue.Empty:
            return None

    def _move(self, powers: Sequence[float | None], milliseconds: int) -> None:
        commands: list[float | None] = []
        for setup in self._robot.calibration.actuators.values():
            power = powers[MOTOR_PORTS.index(str(setup.pin))]
            commands.append(None if power is None else (1 - power if setup.reversed else 1 + power) / 2)
        was_driving, self._driving = self._driving, any(command is not None for command in commands)
        self._robot.plant.move(commands, milliseconds / 1000)
        if was_driving and not self._driving:
            self._robot.plant.put_back()

    def _levels(self) -> list[int]:
        robot, levels = self._robot, [DARK] * len(SENSOR_PORTS)
        for sensor, level in zip(robot.body.sensors, robot.plant.sense(), strict=True):
            setup = robot.calibration.sensors[sensor.name]
            if sensor.kind == "switch":
                raw = CLOSED if level >= 0.5 else DARK
            else:
                raw = DARK - round(setup.zero + level * (setup.full - setup.zero))
            levels[SENSOR_PORTS.index(str(setup.pin))] = min(DARK, max(0, raw))
        return levels
