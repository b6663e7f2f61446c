"""What the operator is asked. A question holds its data as fields, and knows which answers fit it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from numbers import Integral, Real
from typing import Generic, NamedTuple, TypeVar

Answer = TypeVar("Answer")


class OperatorCommand(Enum):
    """What the operator can ask for, during a trial or in answer to a question."""

    GO_ON = auto()
    PAUSE = auto()  # once this trial has ended
    REPEAT = auto()
    SKIP = auto()
    REVERSE = auto()  # the actuator goes the wrong way
    LIMIT = auto()  # the servo can go no further


class Question(Generic[Answer]):
    """Something that gapwalk must know before it goes on. Unless a subclass says otherwise, True or False answers."""

    def accepts(self, answer: object) -> bool:
        return answer in (True, False)


@dataclass(frozen=True)
class PlaceRobot(Question[OperatorCommand]):
    """Put the robot in place for the next trial, or back in the camera's view."""

    trial: str | None = None  # the title of a trial, which may be skipped. None: it is for the camera
    problem: str = ""  # what to put right first

    def accepts(self, answer: object) -> bool:
        return answer is OperatorCommand.GO_ON or (answer is OperatorCommand.SKIP and self.trial is not None)


@dataclass(frozen=True)
class GiveScore(Question[float | OperatorCommand]):
    """Give the score of the trial that has just ended."""

    def accepts(self, answer: object) -> bool:
        if isinstance(answer, Real):
            return math.isfinite(answer)
        return answer in (OperatorCommand.REPEAT, OperatorCommand.SKIP)


@dataclass(frozen=True)
class IsMarkerStraight(Question[bool]):
    """Does the marker's arrow point to the robot's front?"""

    degrees: float  # how far to the left of the expected direction the robot moved


@dataclass(frozen=True)
class DidRobotStop(Question[bool]):
    """The camera saw no motion at the end of a trial. Did the robot really stand still?"""


@dataclass(frozen=True)
class MoveServo(Question[int | OperatorCommand]):
    """Find the pulse that puts a servo where `task` says. A new pulse moves it, and the question is asked again."""

    part: str
    step: str  # names the task, for a program
    task: str
    pulse_us: int
    allowed: range
    finds_direction: bool  # whether REVERSE and LIMIT are answers too
    hold: Callable[[], None] = field(repr=False)  # to call several times a second, or the board lets go

    def accepts(self, answer: object) -> bool:
        if answer in (OperatorCommand.REVERSE, OperatorCommand.LIMIT):
            return self.finds_direction
        return _is_setting(answer, self.allowed)


@dataclass(frozen=True)
class SetDeadBand(Question[int | OperatorCommand]):
    """Find the most power at which a motor stands still. A new percentage is tried, and the question asked again."""

    part: str
    percent: int
    allowed: range
    hold: Callable[[], None] = field(repr=False)

    def accepts(self, answer: object) -> bool:
        return _is_setting(answer, self.allowed)


@dataclass(frozen=True)
class CheckDirection(Question[OperatorCommand]):
    """Does this actuator go forward?"""

    part: str
    task: str
    hold: Callable[[], None] = field(repr=False)

    def accepts(self, answer: object) -> bool:
        return answer in (OperatorCommand.GO_ON, OperatorCommand.REVERSE)


class Reading(NamedTuple):
    """What a sensor reads now."""

    raw: int
    text: str  # with its unit
    battery_mv: int  # 0 if the board does not measure it


@dataclass(frozen=True)
class ReadSensor(Question[OperatorCommand]):
    """Do with a sensor what `task` says, so that it can be measured."""

    part: str
    step: str
    task: str
    measures: bool  # False: the operator only checks that it works
    read: Callable[[], Reading] = field(repr=False)

    def accepts(self, answer: object) -> bool:
        return answer in (OperatorCommand.GO_ON, OperatorCommand.SKIP)


def _is_setting(answer: object, allowed: range) -> bool:
    return answer is OperatorCommand.GO_ON or (isinstance(answer, Integral) and int(answer) in allowed)
