"""The records of trials on the robot, and the interface for storing them."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from host.recordings.recording import Recording
from host.simulation.population import Genomes
from host.simulation.scales import UNKNOWN


class RobotTrial(NamedTuple):
    """One trial on the robot."""

    generation: int
    individual: int  # -1, -2 and so on for the winner's fresh trials
    fitness: float | None  # None: the operator skipped it
    simulated: float  # the same genome on fresh simulated trials
    emulated: bool
    target: str
    counters: dict[str, int]
    genome: Genomes
    scale: str = UNKNOWN
    scenarios: dict[str, float] = {}  # the scores that `fitness` is the mean of, if the measure tells them apart


class StartRecord(NamedTuple):
    """One START command. It is stored before it is sent, so that a later host can collect what a brick ran alone."""

    generation: int
    token: int
    first_slot: int
    individuals: list[int]  # in the order of their slots


class TrialLog(Protocol):
    """Permanent storage for trials. A run's store is one."""

    def trials(self, generations: range) -> Iterator[RobotTrial]: ...

    def fresh_trials(self, generation: int) -> list[RobotTrial]: ...

    def add_trial(self, trial: RobotTrial) -> None: ...

    def add_recording(self, trial: RobotTrial, recording: Recording) -> None: ...

    def last_start(self) -> StartRecord | None: ...

    def set_last_start(self, start: StartRecord) -> None: ...
