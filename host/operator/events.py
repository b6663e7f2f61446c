"""What the operator is told. An event holds its data as fields, and `str(event)` puts it into words."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal


class Event:
    """Something that has happened."""


@dataclass(frozen=True)
class Notice(Event):
    """News that needs no special treatment."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Caution(Event):
    """A warning. The work goes on."""

    text: str

    def __str__(self) -> str:
        return f"Warning: {self.text}"


@dataclass(frozen=True)
class CalibrationUsed(Event):
    """A calibration file is used."""

    path: Path
    given: bool  # False: gapwalk found it

    def __str__(self) -> str:
        return f"Using the calibration {self.path}." + ("" if self.given else " For another, give --calibration.")


@dataclass(frozen=True)
class CalibrationPassedOver(Event):
    """A calibration file was found, and is not used."""

    path: Path
    reason: str

    def __str__(self) -> str:
        return f"Not using {self.path}, since {self.reason}"


@dataclass(frozen=True)
class LinkDown(Event):
    """The robot has stopped answering, and gapwalk waits for it."""

    reason: str
    patience_seconds: float

    def __str__(self) -> str:
        return f"{self.reason} Waiting for up to {self.patience_seconds:.0f} s."


@dataclass(frozen=True)
class LinkUp(Event):
    """The robot answers again."""

    def __str__(self) -> str:
        return "The robot is back."


@dataclass(frozen=True)
class TrialScored(Event):
    """A trial has finished, and its score is stored."""

    trial: str  # its title
    score: float
    emulated: bool
    scenarios: dict[str, float]
    counters: dict[str, int]
    track: list[tuple[float, ...]]  # the seconds, x_m, y_m and heading of each pose that a camera saw

    def __str__(self) -> str:
        scenarios = [f"{name} {value:.3g}" for name, value in self.scenarios.items()]
        details = ", ".join(scenarios or (f"{name} {value}" for name, value in self.counters.items()))
        return f"{self.trial}: {self.score:.5g}{' (emulated)' if self.emulated else ''}; {details}"


@dataclass(frozen=True)
class TrialVoid(Event):
    """A fault has left a trial without a score."""

    trial: str
    reason: str
    then: Literal["repeat", "postpone", "skip"]
    attempt: int  # how many void trials count against this controller

    def __str__(self) -> str:
        then = {
            "repeat": "It will be repeated.",
            "postpone": "It will be repeated after the others.",
            "skip": f"That was attempt {self.attempt}, so it is skipped.",
        }
        return f"{self.trial} is void: {self.reason}. {then[self.then]}"


@dataclass(frozen=True)
class TrialDropped(Event):
    """The operator or the measure has asked to repeat a trial, or to skip it."""

    trial: str
    then: Literal["repeat", "skip"]

    def __str__(self) -> str:
        return f"{self.trial}: {'skipped' if self.then == 'skip' else 'to be repeated'}"
