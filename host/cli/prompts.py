"""How each question is put at a terminal, and what the typed reply means."""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from host.operator import questions
from host.operator.questions import OperatorCommand

_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_STEP_PERCENT = {"+": 5, "-": -5}


class BadReply(Exception):
    """The reply cannot be used. The message says why."""


class Prompt(NamedTuple):
    text: str
    parse: Callable[[str], object]  # turns a reply in lower case into the answer
    meanwhile: Callable[[], str | None] = lambda: None  # is called until the reply comes, and may give a line to show


def prompt_for(question: questions.Question[Any]) -> Prompt:
    match question:
        case questions.PlaceRobot(None, problem):
            task = "Put the robot back in the middle of the camera's view, with its marker uncovered, and press Enter."
            return Prompt(f"{problem} {task}".lstrip(), lambda reply: OperatorCommand.GO_ON)
        case questions.PlaceRobot(trial):
            return Prompt(f"{trial} is next. Put the robot in place and press Enter (s skips it).", _go_on_or_skip)
        case questions.GiveScore():
            return Prompt("Type the measured score (r repeats the trial, s skips it):", _score)
        case questions.IsMarkerStraight():
            return Prompt(
                "Does the arrow point to the robot's front? If so, type y, and the score is kept. "
                "If not, turn the marker and press Enter, and the trial is repeated.",
                lambda reply: reply in ("y", "yes"),
            )
        case questions.DidRobotStop():
            text = "If the robot really stood still, press Enter. If it moved, type n."
            return Prompt(text, lambda reply: reply not in ("n", "no"))
        case questions.MoveServo():
            return _move_servo(question)
        case questions.SetDeadBand():
            return _set_dead_band(question)
        case questions.CheckDirection(part, task, hold):
            return Prompt(f"{part}: {task} Enter accepts; r reverses it.", _go_on_or_reverse, hold)
        case questions.ReadSensor():
            return _read_sensor(question)
    raise NotImplementedError(question)


def _go_on_or_skip(reply: str) -> OperatorCommand:
    return OperatorCommand.SKIP if reply == "s" else OperatorCommand.GO_ON


def _go_on_or_reverse(reply: str) -> OperatorCommand:
    return OperatorCommand.REVERSE if reply == "r" else OperatorCommand.GO_ON


def _score(reply: str) -> float | OperatorCommand:
    if reply in ("r", "s"):
        return OperatorCommand.REPEAT if reply == "r" else OperatorCommand.SKIP
    decimal = reply.replace(",", ".")
    if _THOUSANDS.fullmatch(reply):
        raise BadReply(f"{reply} is ambiguous. Write {reply.replace(',', '')} or {decimal}.")
    try:
        score = float(decimal)
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise BadReply(f"{reply!r} is not a number. Write it like 12.5, with no unit.")
    return score


def _move_servo(question: questions.MoveServo) -> Prompt:
    task, commands = question.task, {"": OperatorCommand.GO_ON}
    if question.finds_direction:
        task += ". r tries the other way. If it strains first, move it back and type end, which cuts only this side"
        commands |= {"r": OperatorCommand.REVERSE, "end": OperatorCommand.LIMIT}

    def parse(reply: str) -> int | OperatorCommand:
        reply = reply.removesuffix("us").replace(" ", "")
        if reply in commands:
            return commands[reply]
        start = question.pulse_us if reply[0] in "+-" else 0
        if re.fullmatch(r"[+-]?[0-9]{1,5}", reply) and start + int(reply) in question.allowed:
            return start + int(reply)
        raise BadReply(f"{reply!r} does not give a width from {question.allowed[0]} to {question.allowed[-1]}.")

    keys = "+20, -20 or a width such as 1480 moves it; Enter accepts"
    return Prompt(f"{question.part}: {task}. Now {question.pulse_us} us; {keys}.", parse, question.hold)


def _set_dead_band(question: questions.SetDeadBand) -> Prompt:
    def parse(reply: str) -> int | OperatorCommand:
        if not reply:
            return OperatorCommand.GO_ON
        return min(max(question.percent + _STEP_PERCENT.get(reply[0], 0), question.allowed[0]), question.allowed[-1])

    task = f"find the most power at which it stands still. Now {question.percent}%"
    return Prompt(f"{question.part}: {task}; + or - changes it; Enter accepts.", parse, question.hold)


def _read_sensor(question: questions.ReadSensor) -> Prompt:
    def live_line() -> str:
        reading = question.read()
        battery = f"; battery {reading.battery_mv} mV" if reading.battery_mv else ""
        return f"{question.part} reads {reading.text}{battery}"

    keys = "and press Enter (s skips it)" if question.measures else "then press Enter"
    return Prompt(f"{question.part}: {question.task}, {keys}.", _go_on_or_skip, live_line)
