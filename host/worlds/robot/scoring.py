"""A trial's score: from its counters, typed in, or from the user's function."""

import math
from dataclasses import dataclass

from host.operator import Operator, OperatorCommand
from host.usercode import load_object, require_numbers, split, user_code_errors
from host.worlds.robot.settings import TYPED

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


class Scorer:
    """Scores finished trials as `[trials] measure` says. The operator or the function may ask for a repeat instead."""

    def __init__(self, source: str | None, operator: Operator) -> None:
        self._source, self._operator = source, operator
        self._function = None if source in (None, TYPED) else load_object(str(source))

    def __call__(self, trial: FinishedTrial) -> float | OperatorCommand:
        if self._source is None:
            return trial.fitness
        if self._function is None:
            return self._typed()
        with user_code_errors(self._source):
            score = self._function(trial)
        return OperatorCommand.REPEAT if score is None else float(require_numbers(score, (), split(self._source)[1]))

    def _typed(self) -> float | OperatorCommand:
        while True:
            text = self._operator.answer("Type the measured score (r repeats the trial, s skips it):").lower()
            if text in _COMMANDS:
                return _COMMANDS[text]
            try:
                score = float(text.replace(",", "."))
            except ValueError:
                score = math.nan
            if math.isfinite(score):
                return score
            self._operator.tell(f"{text!r} is not a number. Write it like 12.5, with no unit.")
