"""A servo on a serial bus. It takes the numbers of a hobby servo, and also reports where it is.

The pulses from 500 to 2,500 us stand for its whole range of positions. Its pin is its id, as in "ID3".
"""

from collections.abc import Iterable
from typing import Any, ClassVar

from host.devices.base import Device
from host.devices.bus.bus import Bus, id_of
from host.devices.dialogue import Dialogue
from host.devices.pulsed import SHORTEST_PULSE_US, widest_range
from host.devices.servo import FULL_SWEEP_US, FixedServo, Servo, ServoSetup
from host.support.errors import BadInput

_CLEAR_TURN_DEG = 5


class BusServo(Servo):
    """What a part of the kind `servo` is if the calibration or the controller puts it on a bus."""

    shared_template = "bus_servo"
    pin_lists: ClassVar[dict[str, str]] = {}
    is_pulsed = False
    bus: Bus

    @property
    def id(self) -> int:
        return id_of(self.setup.pin) or 0

    @property
    def pins(self) -> list[str]:
        return [self.pin]

    @property
    def has_exact_scale(self) -> bool:
        return not self.bus.family.sweep_varies

    @property
    def usual_us_per_deg(self) -> float:
        return FULL_SWEEP_US / self.bus.family.sweep_deg

    def check_beside(self, others: Iterable[Device[Any]]) -> None:
        """A hobby servo's scale, left in the file, could turn the joint twice as far as it should."""
        family = self.bus.family
        if self.has_exact_scale and abs(FULL_SWEEP_US / self.us_per_deg - family.sweep_deg) > 1:
            raise BadInput(
                f"{self.name} has us_per_deg = {self.us_per_deg}, and every {family.title} turns {family.sweep_deg} "
                "degrees. Remove that key from the calibration file."
            )

    def calibrate(self, dialogue: Dialogue) -> ServoSetup:
        """Have the operator pose the limp joint: at its middle, and at both its ends."""
        centre = dialogue.measure("centre", "put it in the middle of its travel by hand", self._describe)
        while centre is not None:
            task = "turn it by hand the way that an output of one means, as far as it can safely go"
            if (end := self._find_end(dialogue, "travel", task, centre)) is None:
                break
            task = "turn it as far as it can safely go the other way"
            other_end = self._find_end(dialogue, "other_end", task, centre)
            if other_end is not None and (other_end < centre) == (end < centre):
                dialogue.tell("Both ends are on one side of the middle. Try again.")
                continue
            return self._with_centre(centre, reversed=end < centre, **self._limits(centre, end, other_end))
        return self.setup if centre is None else self._with_centre(centre, **self._limits(centre))

    def _limits(self, centre: int, *ends: int | None) -> dict[str, int | None]:
        """Return min_us and max_us. A side whose end was skipped keeps its old limit, if that is still on that side."""
        return {
            "min_us": next((end for end in (*ends, self.setup.min_us) if end and end <= centre), None),
            "max_us": next((end for end in (*ends, self.setup.max_us) if end and end >= centre), None),
        }

    def _find_end(self, dialogue: Dialogue, step: str, task: str, centre: int) -> int | None:
        while (end := dialogue.measure(step, task, lambda pulse: self._describe(pulse, centre))) is not None:
            if (turn_deg := abs(end - centre) / self.us_per_deg) < _CLEAR_TURN_DEG:
                dialogue.tell(f"{self.name} has hardly turned. Check that this joint's servo has the id {self.id}.")
            elif turn_deg > 180:
                dialogue.tell(
                    f"{self.name} passed the place where its position starts again from 0. Turn it less far, or "
                    "refit its horn nearer the servo's middle."
                )
            else:
                return end
        return None

    def _with_centre(self, centre: int, **measured: Any) -> ServoSetup:
        range_us = self.setup.range_us and min(self.setup.range_us, widest_range(centre))
        return self.setup.model_copy(update={"centre_us": centre, "range_us": range_us, **measured})

    def _describe(self, pulse_us: int, zero_us: int = SHORTEST_PULSE_US) -> str:
        return f"{(pulse_us - zero_us) / self.us_per_deg:.1f} degrees"


class FixedBusServo(BusServo, FixedServo):
    def calibrate(self, dialogue: Dialogue) -> ServoSetup:
        centre = dialogue.measure("centre", "put it where it must stay by hand", self._describe)
        return self.setup if centre is None else self._with_centre(centre, range_us=0, min_us=None, max_us=None)


ON_BUS: dict[type, type[BusServo]] = {Servo: BusServo, FixedServo: FixedBusServo}
