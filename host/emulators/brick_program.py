"""The program on an emulated brick: a child process that runs the downloaded image, in lockstep with the plant.

The program is built against the files in stand_ins/, whose clock moves only when it sleeps. Then, and when it sends,
it writes a report and waits for the answer. Numbers are little-endian, and a length of 0xFFFF means no message.

    report: u16 milliseconds, 3 x i16 power (-1000 to 1000, or released), u16 length, message
    answer: 4 x u16 raw level (1023 is dark or open), u16 battery mV, u8 button, u16 length, message
"""

import contextlib
import queue
import struct
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

from host.emulators.base import Bench
from host.target import Target
from host.toolchain.java import JAVA, MAIN_CLASS

_REPORT = struct.Struct("<H3hH")
_ANSWER = struct.Struct("<4HHBH")
_NO_MESSAGE, _RELEASED, _FULL_POWER = 0xFFFF, -32768, 1000
_DARK, _CLOSED = 1023, 180
_MOTOR_PORTS, _SENSOR_PORTS = "ABC", "1234"
_FRESH_BATTERY_MV = 8000
_PRESS_MS = 120
_RESTING_SPEED = 20  # a brick at rest need not keep a core busy


def check_tools(target: Target) -> None:
    target.module("toolchain").check_emulator_tools(target)


class BrickProgram:
    speed = 200.0

    def __init__(self, bench: Bench, send: Callable[[bytes], None]) -> None:
        self._bench, self._send = bench, send
        self._folder = tempfile.TemporaryDirectory(prefix="gapwalk-brick-")
        self._inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._child: tuple[subprocess.Popen[bytes], threading.Thread] | None = None
        self._battery_mv, self._pressed_ms, self._driving = _FRESH_BATTERY_MV, 0, False

    @property
    def running(self) -> bool:
        return self._child is not None and self._child[1].is_alive()

    def start(self, image: bytes) -> None:
        self.stop()
        path = Path(self._folder.name) / "image"
        path.write_bytes(image)
        path.chmod(0o700)
        java = ("-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-cp", str(path), MAIN_CLASS)
        command = [str(path)] if image.startswith(b"\x7fELF") else [JAVA.find(), *java]
        # In a session of its own, since Ctrl-C on the host does not reach a real brick.
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        self._inbox = queue.SimpleQueue()
        thread = threading.Thread(target=self._follow, args=(process,), daemon=True)
        self._child = process, thread
        thread.start()

    def deliver(self, message: bytes) -> None:
        self._inbox.put(message)

    def stop(self) -> None:
        if self._child is not None:
            process, thread = self._child
            process.kill()
            thread.join()
            self._child = None

    def press_button(self) -> None:
        self._pressed_ms = _PRESS_MS

    def set_battery(self, millivolts: int) -> None:
        self._battery_mv = millivolts

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()

    def _follow(self, process: subprocess.Popen[bytes]) -> None:
        with contextlib.suppress(BrokenPipeError), process:
            assert process.stdin and process.stdout
            while self._exchange(process.stdout, process.stdin):
                pass
        self._move([_RELEASED] * len(_MOTOR_PORTS), 0)

    def _exchange(self, reports: IO[bytes], answers: IO[bytes]) -> bool:
        report = reports.read(_REPORT.size)
        if len(report) < _REPORT.size:
            return False
        milliseconds, *powers, length = _REPORT.unpack(report)
        if length != _NO_MESSAGE:
            self._send(reports.read(length))
        self._move(powers, milliseconds)
        pressed, self._pressed_ms = self._pressed_ms > 0, max(0, self._pressed_ms - milliseconds)
        try:
            message = self._inbox.get(not self._driving, milliseconds / 1000 / _RESTING_SPEED)
            length = len(message)
        except queue.Empty:
            message, length = b"", _NO_MESSAGE
        answers.write(_ANSWER.pack(*self._levels(), self._battery_mv, pressed, length) + message)
        answers.flush()
        return True

    def _move(self, powers: Sequence[int], milliseconds: int) -> None:
        commands: list[float | None] = []
        for setup in self._bench.calibration.actuators.values():
            power = powers[_MOTOR_PORTS.index(str(setup.pin))]
            share = (-power if setup.reversed else power) / _FULL_POWER
            commands.append(None if power == _RELEASED else (1 + share) / 2)
        was_driving, self._driving = self._driving, any(command is not None for command in commands)
        self._bench.plant.move(commands, milliseconds / 1000)
        if was_driving and not self._driving:
            self._bench.plant.put_back()

    def _levels(self) -> list[int]:
        bench, levels = self._bench, [_DARK] * len(_SENSOR_PORTS)
        for sensor, level in zip(bench.body.sensors, bench.plant.sense(), strict=True):
            setup = bench.calibration.sensors[sensor.name]
            if sensor.kind == "switch":
                raw = _CLOSED if level >= 0.5 else _DARK
            else:
                raw = _DARK - round(setup.zero + level * (setup.full - setup.zero))
            levels[_SENSOR_PORTS.index(str(setup.pin))] = min(_DARK, max(0, raw))
        return levels
