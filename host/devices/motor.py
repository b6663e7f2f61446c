"""A continuous servo, a speed controller or a LEGO motor. It stands still in the middle of its output's range."""

from host.devices.dialogue import Dialogue
from host.devices.pulsed import LONGEST_PULSE_US, SHORTEST_PULSE_US, PulsedActuator, PulseSetup

_TEST_US = 150  # from standing still


class Motor(PulsedActuator[PulseSetup]):
    kind = "motor"
    setup_type = PulseSetup

    def calibrate(self, dialogue: Dialogue) -> PulseSetup:
        """Find the pulse at which it stands still, and which way is forward."""
        setup, still = self.setup, self.drive.centre_us
        if not self.on_brick:
            allowed = range(SHORTEST_PULSE_US + self.range_us, LONGEST_PULSE_US - self.range_us + 1)
            still, _ = dialogue.adjust("still", "lift the robot, and make this motor stand still", still, allowed)
        is_reversed = dialogue.find_reversed("does it drive forward?", still, _TEST_US, setup.reversed)
        return setup.model_copy(update={"centre_us": still, "reversed": is_reversed})
