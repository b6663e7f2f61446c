"""What actuators that take a servo pulse share. On a LEGO brick, the pulse stands for a motor port's power."""

import re
from typing import Any, Self

from pydantic import Field, model_validator

from host.devices.base import ActuatorDevice, Dialogue, Drive, Pins, Setup

SHORTEST_PULSE_US, LONGEST_PULSE_US = 500, 2500
BRICK_STILL_US, BRICK_RANGE_US = 1500, 500  # no power, and from there to full power
BEAT_MS = 20  # a runner serves its actuators and time-outs at 50 Hz
_SLOW_US_PER_S = 500
_HOW = "+20, -20 or a width such as 1480 moves it; Enter accepts"


class PulseSetup(Setup):
    centre_us: int = 1500
    range_us: int = Field(default=300, ge=0)  # to either side of the centre
    reversed: bool = False
    speed_us_per_s: int = Field(default=3000, ge=50, le=50_000)

    @model_validator(mode="after")
    def _check_pulses(self) -> Self:
        if self.range_us > widest_range(self.centre_us):
            raise ValueError(f"centre_us +- range_us must stay within {SHORTEST_PULSE_US} to {LONGEST_PULSE_US}")
        return self


class PulsedActuator(ActuatorDevice[PulseSetup]):
    setup_type = PulseSetup
    pin_lists = {"pin": "actuator"}

    @property
    def on_brick(self) -> bool:
        """Whether it is on a brick's motor port, which has no centre and no range to calibrate."""
        return bool(self._board_values.get("brick_motors"))

    @property
    def is_guessed(self) -> bool:
        return not self.on_brick and not self.setup.model_fields_set & {"centre_us", "range_us"}

    @property
    def is_partly_ignored(self) -> bool:
        setup, usual = self.setup, PulseSetup()
        return self.on_brick and (setup.centre_us, setup.range_us) != (usual.centre_us, usual.range_us)

    @property
    def drive(self) -> Drive:
        setup = self.setup
        centre, reach = (BRICK_STILL_US, BRICK_RANGE_US) if self.on_brick else (setup.centre_us, setup.range_us)
        step = setup.speed_us_per_s * BEAT_MS // 1000 if self.has_speed_limit else 0
        return Drive(centre, -reach if setup.reversed else reach, step)

    def command(self, pins: Pins) -> float | None:
        width_us, (centre, reach, _) = pins.pulse_us(self.pin), self.drive
        if not width_us:
            return None
        return min(1.0, max(0.0, 0.5 + (width_us - centre) / (2 * reach))) if reach else 0.5

    def saved(self) -> dict[str, Any]:
        return self.setup.model_dump(include={"pin", "reversed"} if self.on_brick else None, exclude_none=True)

    def while_calibrating(self) -> PulseSetup:
        """Firmware never leaves its calibrated range, so finding the range takes one that is wide and slow."""
        wide = {"range_us": widest_range(self.setup.centre_us), "speed_us_per_s": _SLOW_US_PER_S}
        return self.setup if self.on_brick else self.setup.model_copy(update=wide)


def widest_range(centre_us: int) -> int:
    """How far a pulse can go to both sides of this centre."""
    return min(centre_us - SHORTEST_PULSE_US, LONGEST_PULSE_US - centre_us)


def adjust(dialogue: Dialogue, task: str, pulse: int, allowed: range, mirror: int | None = None) -> int:
    """Let the operator move the actuator until they accept a pulse. With `mirror`, r reflects it about that pulse."""
    while typed := dialogue.ask_holding(f"{task}. Now {pulse} us; {_HOW}.", pulse).removesuffix("us").replace(" ", ""):
        if typed == "r" and mirror is not None:
            pulse = 2 * mirror - pulse
        elif re.fullmatch(r"[+-]?[0-9]{1,5}", typed) and int(typed) + pulse * (typed[0] in "+-") in allowed:
            pulse = int(typed) + pulse * (typed[0] in "+-")
        else:
            dialogue.tell(f"{typed!r} does not give a width from {allowed[0]} to {allowed[-1]}.")
    return pulse
