"""The current that the servos draw. It reads 0 with none, and ONE at 10 A."""

from collections.abc import Mapping
from typing import Any

from host.devices.analog import AnalogSensor, AnalogSetup
from host.devices.base import FULL_READING
from host.devices.dialogue import Dialogue

_FULL_AMPERES = 10


class Current(AnalogSensor):
    """The board's own sensor, if its target gives `current_levels`. Otherwise it is one on an analogue pin."""

    kind = "current"

    def __init__(self, name: str, setup: AnalogSetup, board_values: Mapping[str, Any]) -> None:
        super().__init__(name, setup, board_values)
        self._is_on_board = "current_levels" in board_values
        if self._is_on_board:
            self.pin_lists = {}  # type: ignore[misc]

    @property
    def is_guessed(self) -> bool:
        return not self._is_on_board and super().is_guessed

    def calibrate(self, dialogue: Dialogue) -> AnalogSetup:
        """Measure its zero, and keep its scale: few owners have a known load of several amperes."""
        zero, full = self.levels

        def in_amperes(reading: int) -> str:
            return f"{_FULL_AMPERES * (reading - zero) / (full - zero):.2f} A"

        if (measured := dialogue.measure("zero", "unplug the servos or their supply", in_amperes)) is None:
            return self.setup
        if not 0 <= (moved_full := full + measured - zero) <= FULL_READING:
            dialogue.tell(
                f"It read {measured}, which leaves no room for {_FULL_AMPERES} A. In the calibration file, set its "
                f"`zero` to that, and its `full` to the reading for {_FULL_AMPERES} A, from the sensor's data sheet."
            )
            return self.setup
        return self.setup.model_copy(update={"zero": measured, "full": moved_full})
