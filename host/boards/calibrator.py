"""Calibrating a robot with its operator, one part at a time. The file is saved after each."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median_low

import tomlkit

from host.boards.board import Board
from host.calibration import LONGEST_PULSE_US, SHORTEST_PULSE_US, ActuatorSetup, Calibration, SensorSetup
from host.codegen.firmware import generate
from host.controller import Controller
from host.errors import BadInput
from host.files import read_text, validate, write_text

_SLOW_US_PER_S = 500
_MOTOR_TEST_US = 150
_READINGS = 5
_LEVELS = {
    "distance": ("with nothing in front of it", "with an obstacle as near as it can see one"),
    "light": ("over the darkest floor", "over the brightest floor"),
}
_HOW = "+20, -20 or a width such as 1480 moves it; Enter accepts"


class Calibrator:
    def __init__(self, board: Board, controller: Controller, calibration: Calibration, path: Path) -> None:
        self._board, self._controller, self._path = board, controller, path
        self._body, self._operator = controller.body, board.operator
        self._calibration = calibration.complete(self._body, board.target)
        self._has_pulses = not board.target.values.get("brick_motors")
        self._document = tomlkit.parse(read_text(path) if path.exists() else "format = 1\n")

    def run(self, only: Sequence[str]) -> Calibration:
        names = [*self._calibration.actuators, *self._calibration.sensors]
        for name in set(only) - set(names):
            raise BadInput(f"This robot has no part {name!r}. It has {', '.join(names)}.")
        self._save()
        with self._free_to_move():
            for number, actuator in enumerate(self._body.actuators):
                if actuator.name in (only or names):
                    step = self._servo if actuator.kind == "servo" else self._motor
                    setup = step(number, actuator.name, self._calibration.actuators[actuator.name])
                    self._calibration.actuators[actuator.name] = setup
                    self._board.runner().stop()
                    self._save()
            for number, sensor in enumerate(self._body.sensors):
                if sensor.name in (only or names):
                    self._sensor(number, sensor.name, sensor.kind)
                    self._save()
        return self._calibration

    @contextmanager
    def _free_to_move(self) -> Iterator[None]:
        """Firmware never leaves its calibrated range, so finding the range takes one that is wide and slow."""
        wide = {
            name: setup.model_copy(update={"range_us": _widest(setup.centre_us), "speed_us_per_s": _SLOW_US_PER_S})
            for name, setup in self._calibration.actuators.items()
        }
        self._install(self._calibration.model_copy(update={"actuators": wide} if self._has_pulses else {}))
        try:
            yield
        finally:
            if self._has_pulses:
                self._install(self._calibration)

    def _install(self, calibration: Calibration) -> None:
        firmware = generate(self._controller, self._board.target, calibration)
        if not self._board.holds(firmware, any_controller=True):
            self._board.flash(firmware, calibrating=True)

    def _servo(self, number: int, name: str, setup: ActuatorSetup) -> ActuatorSetup:
        most = _widest(setup.centre_us)
        reach = range(setup.centre_us - most, setup.centre_us + most + 1)
        centre = self._adjust(number, f"{name}: move it to the middle of its travel", setup.centre_us, reach)
        most = min(centre - reach[0], reach[-1] - centre)
        offset = min(setup.range_us, most) * (-1 if setup.reversed else 1)
        task = f"{name}: move it to the end that an output of one means (a leg: forward, or down); r tries the other"
        offset = self._adjust(number, task, centre + offset, range(centre - most, centre + most + 1), centre) - centre
        task = f"{name}: this is its other end; if it strains, move it back"
        reach = range(centre - abs(offset), centre + abs(offset) + 1)
        span = abs(self._adjust(number, task, centre - offset, reach) - centre)
        return setup.model_copy(update={"centre_us": centre, "range_us": span, "reversed": offset < 0})

    def _motor(self, number: int, name: str, setup: ActuatorSetup) -> ActuatorSetup:
        still = setup.centre_us if self._has_pulses else ActuatorSetup().centre_us
        if self._has_pulses:
            reach = range(SHORTEST_PULSE_US + setup.range_us, LONGEST_PULSE_US - setup.range_us + 1)
            still = self._adjust(number, f"{name}: lift the robot, and make this motor stand still", still, reach)
        is_reversed = setup.reversed
        while True:
            pulse = still + _MOTOR_TEST_US * (-1 if is_reversed else 1)
            question = f"{name}: does it drive forward? Enter accepts; r reverses it."
            if self._ask_posing(number, pulse, question) != "r":
                return setup.model_copy(update={"centre_us": still, "reversed": is_reversed})
            is_reversed = not is_reversed

    def _adjust(self, number: int, task: str, pulse: int, reach: range, mirror: int | None = None) -> int:
        while typed := self._ask_posing(number, pulse, f"{task}. Now {pulse} us; {_HOW}."):
            if typed == "r" and mirror is not None:
                pulse = 2 * mirror - pulse
            elif re.fullmatch(r"[+-]?[0-9]{1,5}", typed) and int(typed) + pulse * (typed[0] in "+-") in reach:
                pulse = int(typed) + pulse * (typed[0] in "+-")
            else:
                self._operator.tell(f"{typed!r} does not give a width from {reach[0]} to {reach[-1]}.")
        return pulse

    def _ask_posing(self, number: int, pulse: int, question: str) -> str:
        # The runner lets go of a pose that is not repeated.
        answer = self._operator.answer(question, lambda: self._board.runner().pose(number, pulse))
        return answer.lower().removesuffix("us").replace(" ", "")

    def _sensor(self, number: int, name: str, kind: str) -> None:
        def reading() -> int:
            return self._board.runner().sense()[1][number]

        def show() -> str:
            battery_mv, readings = self._board.runner().sense()
            value = readings[number] if kind in _LEVELS else "closed" if readings[number] else "open"
            return f"{name} reads {value}" + (f"; battery {battery_mv} mV" if battery_mv else "")

        if kind not in _LEVELS:
            self._operator.answer(f"{name}: press it and see that it closes, then press Enter.", show)
            return
        while True:
            levels = {}
            for key, where in zip(("zero", "full"), _LEVELS[kind], strict=True):
                if self._operator.answer(f"{name}: hold it {where} and press Enter (s skips it).", show).lower() == "s":
                    return
                levels[key] = median_low(reading() for _ in range(_READINGS))
            try:
                pin = self._calibration.sensors[name].pin
                self._calibration.sensors[name] = validate(SensorSetup, {"pin": pin, **levels}, f"{name} {levels}")
                return
            except BadInput as error:
                self._operator.tell(str(error))

    def _save(self) -> None:
        """Key by key, so that the user's comments stay."""
        switches = {sensor.name for sensor in self._body.sensors if sensor.kind == "switch"}
        for table, setups in (("actuators", self._calibration.actuators), ("sensors", self._calibration.sensors)):
            parts = self._document.setdefault(table, tomlkit.table(is_super_table=True))
            for name, setup in setups.items():
                keys = {"pin"} if name in switches else None
                if table == "actuators" and not self._has_pulses:
                    keys = {"pin", "reversed"}
                parts.setdefault(name, tomlkit.table()).update(setup.model_dump(include=keys, exclude_none=True))
        write_text(self._path, tomlkit.dumps(self._document))


def _widest(centre_us: int) -> int:
    return min(centre_us - SHORTEST_PULSE_US, LONGEST_PULSE_US - centre_us)
