"""A DC motor on an H-bridge with an enable pin and two direction pins, such as half an L298N or a TB6612FNG."""

from pydantic import Field

from host.devices.base import ActuatorDevice, Dialogue, Drive, Pins, Setup, chip_pins

STILL_US, FULL_POWER_US = 1500, 500  # the runner reckons every command as a pulse
_MOST_DEAD_PERCENT = 70
_STEP_PERCENT = 5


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

        def ask(question: str, percent: int) -> str:
            offset = FULL_POWER_US * percent // 100
            return dialogue.ask_holding(f"{self.name}: {question}", STILL_US + (-offset if is_reversed else offset))

        is_reversed, dead = self.setup.reversed, self.setup.dead_percent
        while ask("lift the robot. Does this wheel drive forward? Enter accepts; r reverses it.", 70) == "r":
            is_reversed = not is_reversed
        task = "find the most power at which it stands still. Now {}%; + or - changes it; Enter accepts."
        while typed := ask(task.format(dead), dead):
            dead += {"+": _STEP_PERCENT, "-": -_STEP_PERCENT}.get(typed[0], 0)
            dead = min(max(dead, 0), _MOST_DEAD_PERCENT)
        return self.setup.model_copy(update={"reversed": is_reversed, "dead_percent": dead})


DEVICES = [HBridge]
