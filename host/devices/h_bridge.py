"""A DC motor on an H-bridge with an enable pin and two direction pins, such as half an L298N or a TB6612FNG."""

from pydantic import Field

from host.devices.base import ActuatorDevice, Drive, Pins, Setup, chip_pins
from host.devices.dialogue import Dialogue

STILL_US, FULL_POWER_US = 1500, 500  # the runner expresses every command as a pulse width
_MOST_DEAD_PERCENT = 70
_TEST_US = FULL_POWER_US * _MOST_DEAD_PERCENT // 100  # enough to turn any wheel


class HBridgeSetup(Setup):
    """`pin` is the enable pin, which gets the PWM."""

    in1: str | None = None
    in2: str | None = None
    reversed: bool = False
    dead_percent: int = Field(default=0, ge=0, le=_MOST_DEAD_PERCENT)  # the duty at which the wheel starts to turn
    top_percent: int = Field(default=100, ge=1, le=100)  # of the way from there to full power


class HBridge(ActuatorDevice[HBridgeSetup]):
    kind = "h_bridge"
    setup_type = HBridgeSetup
    pin_lists = {"pin": "pwm", "in1": "digital", "in2": "digital"}
    is_pulsed = False

    @property
    def is_guessed(self) -> bool:
        return "reversed" not in self.setup.model_fields_set

    @property
    def drive(self) -> Drive:
        reach = FULL_POWER_US * self.setup.top_percent // 100
        return Drive(STILL_US, -reach if self.setup.reversed else reach, 0)

    @property
    def adjustments(self) -> dict[str, int]:
        return {"dead_duty": self.setup.dead_percent * 255 // 100}

    def command(self, pins: Pins) -> float | None:
        duty, in1, in2 = map(chip_pins(pins).duty, self.pins)
        if not (duty or in1 or in2):
            return None
        dead = self.setup.dead_percent / 100
        power = max(duty - dead, 0) / (1 - dead) * (round(in1) - round(in2))  # equal inputs brake
        return min(1.0, max(0.0, 0.5 + power * FULL_POWER_US / self.drive.reach_us / 2))

    def while_calibrating(self) -> HBridgeSetup:
        plain = self.setup.model_copy(update={"dead_percent": 0, "top_percent": 100})
        return self.setup if plain.model_dump() == self.setup.model_dump() else plain

    def calibrate(self, dialogue: Dialogue) -> HBridgeSetup:
        """Find which way is forward, and the most power at which the wheel still stands."""
        task = "lift the robot. Does this wheel drive forward?"
        is_reversed = dialogue.find_reversed(task, STILL_US, _TEST_US, self.setup.reversed)
        us_per_percent = (-FULL_POWER_US if is_reversed else FULL_POWER_US) // 100
        dead = dialogue.find_dead_band(
            self.setup.dead_percent, range(_MOST_DEAD_PERCENT + 1), lambda percent: STILL_US + percent * us_per_percent
        )
        return self.setup.model_copy(update={"reversed": is_reversed, "dead_percent": dead})
