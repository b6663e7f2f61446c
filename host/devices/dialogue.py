"""The questions that a device can ask the operator while it is calibrated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from statistics import median_low

from host.operator.base import Operator
from host.operator.events import Notice
from host.operator.questions import CheckDirection, MoveServo, OperatorCommand, Reading, ReadSensor, SetDeadBand

_READINGS = 5  # of which the median is kept


@dataclass(frozen=True)
class Dialogue:
    """Connects one part to the operator and to the board."""

    operator: Operator
    part: str
    pose: Callable[[int], None]  # sends the actuator a pulse, in microseconds
    sense: Callable[[], tuple[int, int]]  # returns the sensor's raw reading, and the battery's millivolts

    def tell(self, text: str) -> None:
        self.operator.tell(Notice(text))

    def adjust(
        self, step: str, task: str, pulse_us: int, allowed: range, *, finds_direction: bool = False
    ) -> tuple[int, OperatorCommand]:
        """Let the operator move the actuator. Return the last pulse, and the command that ended the moving."""
        while True:
            question = MoveServo(self.part, step, task, pulse_us, allowed, finds_direction, self._hold(pulse_us))
            if isinstance(answer := self.operator.ask(question), OperatorCommand):
                return pulse_us, answer
            pulse_us = int(answer)

    def find_dead_band(self, percent: int, allowed: range, pulse_of: Callable[[int], int]) -> int:
        """Let the operator find the most power at which the motor stands still, starting from `percent`."""
        while True:
            answer = self.operator.ask(SetDeadBand(self.part, percent, allowed, self._hold(pulse_of(percent))))
            if isinstance(answer, OperatorCommand):
                return percent
            percent = int(answer)

    def find_reversed(self, task: str, still_us: int, offset_us: int, is_reversed: bool) -> bool:
        """Drive the actuator until the operator says that it goes forward. Return whether it is reversed then."""
        while True:
            hold = self._hold(still_us + (-offset_us if is_reversed else offset_us))
            if self.operator.ask(CheckDirection(self.part, task, hold)) is OperatorCommand.GO_ON:
                return is_reversed
            is_reversed = not is_reversed

    def show(self, step: str, task: str, describe: Callable[[int], str] = str, *, measures: bool = True) -> bool:
        """Show the sensor's reading while the operator does a task. Return False if they skip it."""

        def read() -> Reading:
            raw, battery_mv = self.sense()
            return Reading(raw, describe(raw), battery_mv)

        return self.operator.ask(ReadSensor(self.part, step, task, measures, read)) is OperatorCommand.GO_ON

    def measure(self, step: str, task: str, describe: Callable[[int], str] = str) -> int | None:
        """Return the sensor's raw reading once the operator has done a task, or None if they skip it."""
        return median_low(self.reading() for _ in range(_READINGS)) if self.show(step, task, describe) else None

    def reading(self) -> int:
        return self.sense()[0]

    def _hold(self, pulse_us: int) -> Callable[[], None]:
        """Send a pulse, and return a function that sends it again."""
        self.pose(pulse_us)
        return partial(self.pose, pulse_us)
