"""Running one adaptation: choosing each trial from those before it, and storing it before the next."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from host.adaptation import records
from host.adaptation.belief import Belief
from host.adaptation.records import Adaptation, AdaptationTrial
from host.adaptation.repertoire import Repertoire
from host.operator.base import Operator
from host.operator.events import Notice
from host.robots.calls import decode
from host.robots.robot import Robot
from host.support.paths import relative
from host.trials.runner import PendingTrials
from host.trials.scoring import Measurement


class Bench(NamedTuple):
    """Whatever runs trials: a board, or a user's function."""

    run: Callable[[PendingTrials], None]
    scale: str
    emulated: bool
    measure: str | None


class Adapter:
    """Runs an adaptation. It continues the run's last one if that was interrupted and is on the same scale."""

    def __init__(self, run: Path, repertoire: Repertoire, bench: Bench, operator: Operator, restart: bool) -> None:
        self._repertoire, self._bench, self._operator = repertoire, bench, operator
        self._path = records.new_adaptation_file(run)
        self.record = Adaptation(
            made_for=repertoire.made_for,
            scale=bench.scale,
            emulated=bench.emulated,
            measure=relative(bench.measure, run),
        )
        if not restart and (unfinished := records.unfinished_adaptation(run, bench.emulated)):
            path, last = unfinished
            if (last.made_for, last.scale) == (repertoire.made_for, bench.scale):
                self._path, self.record = path, last
                operator.tell(
                    Notice(f"Going on after trial {len(last.trials)}. If the robot has changed since, use --restart.")
                )
            else:
                operator.tell(Notice(f"The unfinished adaptation in {path} is on another scale, so a new one begins."))
        elif bench.emulated and records.unfinished_adaptation(run, emulated=False):
            operator.tell(
                Notice("The real robot's unfinished adaptation is on another scale, and can go on after this one.")
            )

    def run(self, robot: Robot, trials: int) -> int | None:
        """Run up to this many trials in all. Return the best controller's number, or None if all were skipped."""
        while (done := sum(trial.score is not None for trial in self.record.trials)) < trials:
            belief = Belief(self._repertoire, self.record.scores)
            if (number := belief.next_trial()) is None:
                self._operator.tell(Notice(f"Stopping after {done} trials, since no other controller promises more."))
                break
            self._try(robot, number, belief, f"Trial {done + 1} of {trials}")
        scored = any(trial.score is not None for trial in self.record.trials)
        return Belief(self._repertoire, self.record.scores).best() if scored else None

    def finish(self, chosen: int) -> None:
        self._update(chosen=chosen)

    def _try(self, robot: Robot, number: int, belief: Belief, title: str) -> None:
        genome, simulated = self._repertoire.genomes[number], float(np.mean(self._repertoire.scores[number]))
        expected = None if belief.expected is None else float(belief.expected[number])

        def record(_: int, measured: Measurement | None, counters: Mapping[str, int]) -> None:
            trial = AdaptationTrial(
                controller=number,
                genome=genome,
                expected=expected,
                simulated=simulated,
                score=measured.score if measured else None,
                counters=dict(counters),
                scenarios=measured.scenarios if measured else {},
            )
            if measured and measured.recording:
                self._path.parent.mkdir(exist_ok=True)
                measured.recording.save(records.recording_file(self._path, len(self.record.trials) + 1))
            self._update(trials=(*self.record.trials, trial))

        forecast = f"{simulated:.4g} in simulation" if expected is None else f"expecting {expected:.4g}"
        pending = PendingTrials(
            generation=len(self.record.trials),
            sets={number: tuple(decode(robot, np.array([genome]))[0].tolist())},
            record=record,
            remember=lambda start: self._update(last_start=start),
            last_start=self.record.last_start,
            title=f"{title} (controller {number}, {forecast})",
            command="adapt",
        )
        self._bench.run(pending)

    def _update(self, **changes: Any) -> None:
        self.record = self.record.model_copy(update=changes)
        records.save(self.record, self._path)
