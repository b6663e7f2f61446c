"""A hobby servo. Its network output is an angle, which it approaches no faster than its speed limit."""

from typing import Any

from host.devices.base import Dialogue
from host.devices.pulsed import PulsedActuator, PulseSetup, adjust, widest_range


class Servo(PulsedActuator):
    kind = "servo"
    has_speed_limit = True

    def calibrate(self, dialogue: Dialogue) -> PulseSetup:
        """Find its centre, then the end that an output of one means, then see that the other end is safe too."""
        name, setup = self.name, self.setup
        allowed = _around(setup.centre_us, widest_range(setup.centre_us))
        centre = adjust(dialogue, f"{name}: move it to the middle of its travel", setup.centre_us, allowed)

        most = min(centre - allowed[0], allowed[-1] - centre)
        offset = min(setup.range_us, most) * (-1 if setup.reversed else 1)
        task = f"{name}: move it to the end that an output of one means; r tries the other"
        offset = adjust(dialogue, task, centre + offset, _around(centre, most), centre) - centre

        task = f"{name}: this is its other end; if it strains, move it back"
        reach = abs(adjust(dialogue, task, centre - offset, _around(centre, abs(offset))) - centre)
        return setup.model_copy(update={"centre_us": centre, "range_us": reach, "reversed": offset < 0})


class FixedServo(Servo):
    """A servo that is held at one angle while the robot runs, such as a neck."""

    kind = "fixed_servo"
    follows_output = False

    def calibrate(self, dialogue: Dialogue) -> PulseSetup:
        allowed = _around(self.setup.centre_us, widest_range(self.setup.centre_us))
        centre = adjust(dialogue, f"{self.name}: move it to where it must stay", self.setup.centre_us, allowed)
        return self.setup.model_copy(update={"centre_us": centre, "range_us": 0})

    def saved(self) -> dict[str, Any]:
        return self.setup.model_dump(include={"pin", "centre_us", "range_us"}, exclude_none=True)


def _around(centre: int, reach: int) -> range:
    return range(centre - reach, centre + reach + 1)


DEVICES = [Servo, FixedServo]
