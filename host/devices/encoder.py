"""Wheel encoders. One reads how far its wheel has turned since the last tick, where ONE is a whole turn."""

from pydantic import Field

from host.devices.base import Levels, Pins, SensorDevice, Setup, chip_pins
from host.devices.dialogue import Dialogue
from host.network.arithmetic import ONE

_FEWEST_COUNTS, _MOST_COUNTS = 16, 16_000  # in a turn; with fewer, the runner's scaling could overflow


class EncoderSetup(Setup):
    """A count is a rise or a fall on `pin`."""

    pin_b: str | None = None
    counts_per_turn: int | None = Field(default=None, ge=_FEWEST_COUNTS, le=_MOST_COUNTS)
    reversed: bool = False


class Encoder(SensorDevice[EncoderSetup]):
    """A quadrature encoder. Its second channel gives the direction, so it reads less than 0 in reverse."""

    kind = "encoder"
    setup_type = EncoderSetup
    pin_lists = {"pin": "interrupt", "pin_b": "digital"}
    span = (-ONE, ONE)
    top_drift = 0.02  # a whole turn in each step would leave the chip time for nothing but counting
    usual_counts = 660  # 11 lines on the motor, and a gear of 30

    @property
    def levels(self) -> Levels:
        counts = self.setup.counts_per_turn or self.usual_counts
        return Levels(0, -counts if self.setup.reversed and self.span[0] else counts)

    @property
    def is_guessed(self) -> bool:
        return self.setup.counts_per_turn is None

    def calibrate(self, dialogue: Dialogue) -> EncoderSetup:
        """Count one turn by hand, which also shows which way is forward."""
        readings: list[int] = []

        def so_far(counts: int) -> str:
            readings.append(counts)
            return f"{sum(readings)} counts"

        while True:
            dialogue.reading()  # discards the counts so far
            readings.clear()
            if not dialogue.show("one_turn", "turn its wheel forward by exactly one turn", so_far):
                return self.setup
            total = sum(readings) + dialogue.reading()
            if _FEWEST_COUNTS <= abs(total) <= _MOST_COUNTS:
                return self.setup.model_copy(update={"counts_per_turn": abs(total), "reversed": total < 0})
            dialogue.tell(
                f"That gave {total} counts, and {_FEWEST_COUNTS} to {_MOST_COUNTS} are needed. Check its wires."
            )

    def emulate(self, level: float, pins: Pins) -> None:
        chip_pins(pins).send_counts(self.pin, self.setup.pin_b, level * self.levels.full)


class Tachometer(Encoder):
    """An encoder with one channel, such as a slotted disc. It cannot tell forward from backward."""

    kind = "tachometer"
    shared_template = "encoder"
    pin_lists = {"pin": "interrupt"}
    span = (0, ONE)
    usual_counts = 40  # 20 slots

    def emulate(self, level: float, pins: Pins) -> None:
        chip_pins(pins).send_counts(self.pin, None, level * self.levels.full)
