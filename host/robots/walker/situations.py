"""The four situations in metres and degrees, for the physics world and the camera."""

from typing import NamedTuple

from host.camera.track import Track

HEADWAY_SECONDS = 5  # headway is measured along the heading at the start of each such stretch, so veering costs
_SETTLING_SHARE, _LONGEST_SETTLING_SECONDS = 0.2, 1.0


class Situation(NamedTuple):
    """What the walker senses in one part of a trial, and which way it should then move or turn."""

    name: str
    sensed: tuple[int, int, int]  # ir_left, ir_right, bumper
    is_turn: bool
    sign: int

    @property
    def figure(self) -> str:
        """The name under which `measure` reports this situation's speed."""
        return f"{self.name}_{'deg_s' if self.is_turn else 'cm_s'}"

    @property
    def full_marks(self) -> float:
        """The degrees or centimetres a second that score 1."""
        return 75.0 if self.is_turn else 20.0


SITUATIONS = (
    Situation("forward", (0, 0, 0), is_turn=False, sign=1),
    Situation("turn_left", (0, 1, 0), is_turn=True, sign=1),
    Situation("turn_right", (1, 0, 0), is_turn=True, sign=-1),
    Situation("backward", (0, 0, 1), is_turn=False, sign=-1),
)


def score_scripted_trial(track: Track, ticks: int) -> dict[str, float]:
    """Score each situation of a trial that met them in order and for equal time, as the body's script has it.

    The start of each is left out. The gait is changing then, and a camera that lags still shows the one before.
    """
    seconds = track.duration * (ticks // len(SITUATIONS)) / ticks
    settling = min(_SETTLING_SHARE * seconds, _LONGEST_SETTLING_SECONDS)
    scores = {}
    for number, situation in enumerate(SITUATIONS):
        start = track.seconds[0] + number * seconds
        part = track.between(start + settling, start + seconds)
        progress = part.turn_degrees if situation.is_turn else 100 * part.headway_m(HEADWAY_SECONDS)
        scores[situation.name] = situation.sign * progress / part.duration / situation.full_marks
    return scores
