"""Calibrating servos by sight: the owner moves each real joint until it matches a picture of the model."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from host.devices.pulsed import widest_range
from host.devices.servo import LEAST_US_PER_DEG, MOST_US_PER_DEG, Servo, ServoSetup

_MIDDLE_US = 1500
_LEAST_SCALE, _MOST_SCALE = 0.5, 2  # times the pulse for a degree that the servo is expected to need


class _State(NamedTuple):
    setups: dict[str, ServoSetup]
    done: frozenset[str]
    joint: str | None
    is_turned: bool


class Matching:
    """A joint is matched at rest, which finds its centre, and then turned, which finds its direction and scale.

    It only works out the pulse that the servo in hand should get. `servos` are in the board's order, with None for
    other actuators, and as the board was flashed. `save` is called after each change to their setups.
    """

    def __init__(self, servos: Sequence[Servo | None], save: Callable[[], None]) -> None:
        self.servos, self._save = {servo.name: servo for servo in servos if servo}, save
        # The board knows a pin by the number that it had when it was flashed, and limits its pulses.
        self._numbers = {servo.pin: number for number, servo in enumerate(servos) if servo}
        self._reachable = {servo.pin: _reachable(servo.setup.centre_us) for servo in self.servos.values()}
        self.done: frozenset[str] = frozenset()
        self.joint: str | None = None  # the one in hand
        self.is_turned = False
        self._history: list[_State] = []
        self._is_adjusting = False

    @property
    def can_undo(self) -> bool:
        return bool(self._history)

    @property
    def picture_deg(self) -> float:
        """How far from rest the picture shows the joint in hand."""
        return self._servo.travel_deg if self.joint and self.is_turned else 0

    @property
    def pose(self) -> tuple[int, int] | None:
        """The board's number for the servo in hand, and its pulse."""
        return (self._numbers[self._servo.pin], self._pulse_us) if self.joint else None

    @property
    def poses(self) -> dict[int, int]:
        """That pose, and beside it the centres of the joints that are done, so that a leg is as in the picture."""
        at_rest = {self._numbers[each.pin]: each.setup.centre_us for each in map(self.servos.get, self.done) if each}
        return at_rest | dict([pose]) if (pose := self.pose) else {}

    @property
    def servo_deg(self) -> float:
        """The angle that the servo in hand is told, from the middle of its whole sweep."""
        return (self._pulse_us - _MIDDLE_US) / self._servo.usual_us_per_deg

    @property
    def can_move(self) -> bool:
        """Whether there is anything to adjust in this pose."""
        return not (self.is_turned and self._servo.has_exact_scale)

    def take(self, joint: str) -> None:
        """Take a joint in hand, at rest."""
        self.joint, self.is_turned, self._is_adjusting = joint, False, False

    def put_down(self) -> None:
        self.joint = None

    def move_to(self, servo_deg: float) -> None:
        """Move the servo in hand. A run of moves is undone as one."""
        pulse, allowed = round(_MIDDLE_US + servo_deg * self._servo.usual_us_per_deg), self._allowed
        pulse = min(max(pulse, allowed[0]), allowed[-1])
        if pulse == self._pulse_us or not self.can_move:
            return
        if not self._is_adjusting:
            self._remember()
        self._is_adjusting = True
        if self.is_turned:
            self._change(us_per_deg=round(abs(pulse - self._servo.setup.centre_us) / self.picture_deg, 3))
        else:
            self._change(centre_us=pulse)

    def reverse(self) -> None:
        self._remember()
        self._change(reversed=not self._servo.setup.reversed)

    def accept(self) -> None:
        """Take it that the real joint matches the picture. Turn it, or else put it down as done."""
        self._remember()
        if not self.is_turned and self._servo.follows_output and self._servo.travel_deg:
            self.is_turned = True
            self._change()
        else:
            self.done |= {self._servo.name}
            self.put_down()

    def moved_instead(self, other: str) -> None:
        """Give the pin of the joint in hand to the joint that it really moves, and try that one's pin."""
        self._remember()
        one, two = self._servo, self.servos[other]
        one.setup, two.setup = (a.setup.model_copy(update={"pin": b.pin}) for a, b in ((one, two), (two, one)))
        self.done -= {one.name, other}
        self.is_turned = False
        self._save()

    def undo(self) -> None:
        if self._history:
            setups, self.done, self.joint, self.is_turned = self._history.pop()
            self._is_adjusting = False
            for name, setup in setups.items():
                self.servos[name].setup = setup
            self._save()

    @property
    def _servo(self) -> Servo:
        assert self.joint is not None
        return self.servos[self.joint]

    @property
    def _pulse_us(self) -> int:
        servo = self._servo
        return self._within_ends(servo.setup.centre_us + self._sign * self.picture_deg * servo.us_per_deg)

    @property
    def _sign(self) -> int:
        return -1 if self._servo.setup.reversed else 1

    @property
    def _allowed(self) -> range:
        """The pulses that the owner can choose from. A turned joint stays on its side of the centre."""
        ends: list[float] = [0, 2 * _MIDDLE_US]
        if self.is_turned:
            usual, centre = self._servo.usual_us_per_deg, self._servo.setup.centre_us
            scales = max(_LEAST_SCALE * usual, LEAST_US_PER_DEG + 1), min(_MOST_SCALE * usual, MOST_US_PER_DEG - 1)
            ends = sorted(centre + self._sign * self.picture_deg * scale for scale in scales)
        return range(self._within_ends(ends[0]), self._within_ends(ends[1]) + 1)

    def _within_ends(self, pulse_us: float) -> int:
        """Keep a pulse within what the board can give, and within the safe ends of an earlier calibration."""
        setup, reachable = self._servo.setup, self._reachable[self._servo.pin]
        shortest, longest = max(reachable[0], setup.min_us or 0), min(reachable[-1], setup.max_us or reachable[-1])
        return min(max(round(pulse_us), shortest), longest)

    def _remember(self) -> None:
        setups = {name: servo.setup for name, servo in self.servos.items()}
        self._history.append(_State(setups, self.done, self.joint, self.is_turned))
        self._is_adjusting = False

    def _change(self, **keys: object) -> None:
        """Change the setup of the servo in hand, and leave its travel and speed to the controller."""
        servo = self._servo
        servo.setup = servo.setup.model_copy(update={"range_us": None, "speed_us_per_s": None, **keys})
        self.done -= {servo.name}
        self._save()


def _reachable(centre_us: int) -> range:
    return range(centre_us - widest_range(centre_us), centre_us + widest_range(centre_us) + 1)
