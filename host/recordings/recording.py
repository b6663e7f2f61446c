"""A recording: what a controller sensed and did at each tick of one trial, on a robot or in simulation."""

import csv
import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from host.support.errors import BadInput
from host.support.files import read_text, write_text

FORMAT = 2
TICK, LOST, EMULATED = "tick", "lost", "emulated"
POSE = ("x_m", "y_m", "heading_deg")
ABOUT = ("controller", "tick_ms", "format")  # the same in every row

Signals = tuple[int, ...]
Pose = tuple[float, float, float]  # in metres and radians
Cell = int | float | None


class Feedback(NamedTuple):
    """What an output's bus servo reported at each tick. None: there was nothing new."""

    angle: Sequence[int | None]  # as the output that would ask for it
    load: Sequence[int | None]  # ONE is full power


@dataclass(frozen=True)
class Recording:
    names: tuple[str, ...]  # of the signals
    ticks: Sequence[Signals | None]  # None: that tick did not reach the host
    emulated: bool  # or simulated
    poses: Sequence[Pose | None] = ()  # for each tick, if the robot's place is known; None: it was not seen
    controller: str = ""  # its label, if that is known
    tick_ms: int | None = None
    feedback: Mapping[str, Feedback] = field(default_factory=dict)  # by output

    @property
    def lost(self) -> list[int]:
        return [tick for tick, signals in enumerate(self.ticks) if signals is None]

    @property
    def warnings(self) -> list[str]:
        if not (lost := self.lost):
            return []
        return [
            f"The link could not carry every tick, so {len(self.ticks) - len(lost):,} of {len(self.ticks):,} are "
            f"recorded. The others are marked as lost, the first at tick {lost[0]:,}."
        ]

    def first(self, ticks: int) -> "Recording":
        """Return its beginning."""
        feedback = {name: Feedback(angle[:ticks], load[:ticks]) for name, (angle, load) in self.feedback.items()}
        return replace(self, ticks=self.ticks[:ticks], poses=self.poses[:ticks], feedback=feedback)

    def rows(self) -> Iterator[dict[str, Cell]]:
        """Yield a row for each tick, by column. What is not known is None."""
        for tick, signals in enumerate(self.ticks):
            row: dict[str, Cell] = {own_column(TICK, self.names): tick}
            for name, value in zip(self.names, signals or [None] * len(self.names), strict=True):
                row[name] = value
                if name in self.feedback:
                    columns = zip(feedback_columns(name, self.names), self.feedback[name], strict=True)
                    row |= {column: values[tick] for column, values in columns}
            if self.poses:
                pose = self.poses[tick]
                cells = (round(pose[0], 4), round(pose[1], 4), round(math.degrees(pose[2]), 2)) if pose else [None] * 3
                row |= {own_column(name, self.names): cell for name, cell in zip(POSE, cells, strict=True)}
            flags = {LOST: signals is None, EMULATED: self.emulated}
            yield row | {own_column(name, self.names): int(flag) for name, flag in flags.items()}

    def save(self, path: Path) -> None:
        about = zip(ABOUT, (self.controller, self.tick_ms, FORMAT), strict=True)
        last_cells = {own_column(name, self.names): cell for name, cell in about}
        text, rows = io.StringIO(), [row | last_cells for row in self.rows()]
        csv.writer(text, lineterminator="\n").writerows([*rows[:1], *(row.values() for row in rows)])
        write_text(path, text.getvalue())


def read_rows(path: Path) -> Iterator[dict[str, Cell]]:
    """Read a file as `Recording.save` wrote it, and yield what `Recording.rows` did."""
    try:
        header, *rows = csv.reader(read_text(path).splitlines())
        last = header.index(f"_{EMULATED}" if f"_{EMULATED}" in header else EMULATED)
        for row in rows:
            yield {name: json.loads(cell or "null") for name, cell in zip(header[: last + 1], row, strict=False)}
    except (ValueError, csv.Error) as error:
        raise BadInput(f"{path} is no longer as gapwalk saved it. Restore it from a copy, or remove it.") from error


def own_column(name: str, signals: Sequence[str]) -> str:
    """Return the name of one of gapwalk's own columns. It begins with _ if a signal has that name."""
    return f"_{name}" if name in signals else name


def feedback_columns(output: str, signals: Sequence[str]) -> list[str]:
    return [own_column(f"{output}_{what}", signals) for what in Feedback._fields]


def check_recording_path(path: Path) -> None:
    """Raise BadInput, before a trial is spent, if a recording could not be saved there."""
    if path.suffix.lower() != ".csv" or path.is_dir():
        raise BadInput(f"A recording is a CSV file, and would replace {path}. Give a name that ends in .csv.")
    if not path.parent.is_dir():
        raise BadInput(f"There is no folder {path.parent} for the recording. Check the path.")
