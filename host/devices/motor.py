"""A continuous servo, a speed controller or a LEGO motor. It stands still in the middle of its output's range."""

from host.devices.base import Dialogue
from host.devices.pulsed import LONGEST_PULSE_US, SHORTEST_PULSE_US, PulsedActuator, PulseSetup, adjust

_TEST_US = 150  # from standing still


class Motor(PulsedActuator[PulseSetup]):
    kind = "motor"
    setup_type = PulseSetup

    def calibrate(self, dialogue: Dialogue) -> PulseSetup:
        """Find the pulse at which it stands still, and which way is forward."""
        setup, still = self.setup, self.drive.centre_us
        if not self.on_brick:
            allowed = range(SHORTEST_PULSE_US + self.range_us, LONGEST_PULSE_US - self.range_us + 1)
            still, _ = adjust(dialogue, f"{self.name}: lift the robot, and make this motor stand still", still, allowed)
        question, is_reversed = f"{self.name}: does it drive forward? Enter accepts; r reverses it.", setup.reversed
        while dialogue.ask_holding(question, still + (-_TEST_US if is_reversed else _TEST_US)) == "r":
            is_reversed = not is_reversed
        return setup.model_copy(update={"centre_us": still, "reversed": is_reversed})


DEVICES = [Motor]
