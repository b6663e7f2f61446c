"""A trial's score: from its counters, typed in, or from the user's function."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from host.camera.track import Track
from host.operator.base import Operator, OperatorCommand
from host.recordings.recording import Recording
from host.simulation.scales import TYPED
from host.support.clock import Clock
from host.support.usercode import load_object, require_numbers, split, user_code_errors
from host.trials.monitor import VoidReason

_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_COMMANDS = {"r": OperatorCommand.REPEAT, "s": OperatorCommand.SKIP}


@dataclass(frozen=True)
class FinishedTrial:
    """The trial that a `measure` function is given. The function returns its score, or None to have it repeated."""

    generation: int
    individual: int
    counters: dict[str, int]
    fitness: float  # from the counters
    started: float  # as time.time(), to look the walk up in a tracker's log
    ended: float
    parameters: tuple[int, ...] = ()  # of the controller; none for the one that the board has baked in


class Measurement(NamedTuple):
    """The score of one trial."""

    score: float
    scenarios: dict[str, float] = {}  # the scores that it is the mean of, if there are several
    track: Track | None = None  # the robot's path, if a camera saw it
    recording: Recording | None = None


Outcome = Measurement | OperatorCommand | VoidReason


class Scorer:
    """Scores finished trials as `[trials] measure` says. The operator or the function may ask for a repeat instead."""

    def __init__(self, source: str | None, operator: Operator) -> None:
        self._source, self._operator = source, operator
        self._function = None if source in (None, TYPED) else load_object(str(source))

    def prepare(self) -> None:
        """Get ready for a trial, which may take a while."""

    def note_start(self) -> None:
        """Note that START is about to be sent."""

    def note_progress(self, counters: Mapping[str, int]) -> None:
        """Note a running trial's latest counters."""

    def wait(self, seconds: float, clock: Clock) -> None:
        """Pass this much of a running trial's time."""
        clock.sleep(seconds)

    def __call__(self, trial: FinishedTrial) -> Outcome:
        if self._source is None:
            return Measurement(trial.fitness)
        if self._function is None:
            return self._typed()
        with user_code_errors(self._source):
            score = self._function(trial)
        if score is None:
            return OperatorCommand.REPEAT
        return Measurement(float(require_numbers(score, (), split(self._source)[1])))

    def _typed(self) -> Outcome:
        while True:
            text = self._operator.answer("Type the measured score (r repeats the trial, s skips it):").lower()
            if text in _COMMANDS:
                return _COMMANDS[text]
            if _THOUSANDS.fullmatch(text):
                whole, decimal = text.replace(",", ""), text.replace(",", ".")
                self._operator.tell(f"{text} is ambiguous. Write {whole} or {decimal}.")
                continue
            try:
                score = float(text.replace(",", "."))
            except ValueError:
                score = math.nan
            if math.isfinite(score):
                return Measurement(score)
            self._operator.tell(f"{text!r} is not a number. Write it like 12.5, with no unit.")
