"""A robot as the rest of gapwalk meets it, whether it is built in or a user's."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from host.camera.track import Track
from host.controller import Controller
from host.errors import BadInput
from host.robot import Conditions, Parameters, Plant, Robot, Scores
from host.robots.drawing import Film
from host.robots.film import film_plant
from host.worlds.base import CLOSED_LOOP, ROBOT, SIM
from host.worlds.simulated import SimulatedWorld

if TYPE_CHECKING:
    from host.plotting import Chart


class Effort(NamedTuple):
    """How much simulation goes into a repertoire."""

    variants: int  # bodies on which controllers are evolved
    generations: int  # on each
    population: int
    keep: int  # controllers from each
    bodies: int  # further ones, on which the whole repertoire is scored
    repeats: int  # trials that make one score


class Traits(NamedTuple):
    """What a reader of a robot's scores must know. A run stores them, so that its report need not load the robot."""

    fitness_note: str
    counters_see_motion: bool
    weak_below: Mapping[str, float]
    forecast_measures: Sequence[str]

    @classmethod
    def of(cls, robot: "LoadedRobot | type[LoadedRobot]") -> "Traits":
        return cls(robot.fitness_note, robot.counters_see_motion, dict(robot.weak_below), robot.forecast_measures)


class LoadedRobot(Robot):
    """A robot whose simulations are World objects.

    A subclass passes a function for each of its worlds. A world is built when it is first needed, since that may
    import Numba or MuJoCo. Every robot also gets the closed-loop world, unless it has one of that name.
    """

    fitness_note = ""  # what a reader of its fitness curve should know
    counters_see_motion = True  # False if its counters only reckon from its own commands how far it went
    weak_below: Mapping[str, float] = {}  # by world or measure: a scenario that scores less is called weak
    forecast_measures: Sequence[str] = ()  # those on whose scale its simulation's `forecast` is
    cautions: Sequence[str] = ()  # what every result should say about this robot
    flaws_table: str | None = None  # the settings of its stand-in, which `vary` draws, and the world that has them
    effort = Effort(variants=16, generations=15, population=32, keep=3, bodies=48, repeats=3)
    must_be_held = False  # at the start of each trial, so a real one waits for its operator
    runs_jobs = False  # whether its trials are jobs for `host.parallel`
    camera_view_m = 2.0  # of open floor, that the emulated camera takes in

    def __init__(self, builders: Mapping[str, Callable[[], SimulatedWorld]]) -> None:
        self._builders = dict(builders)
        self._builders.setdefault(CLOSED_LOOP, self._closed_loop)
        self._built: dict[str, SimulatedWorld] = {}
        self.worlds = self.built_in_worlds = tuple(self._builders)

    @classmethod
    def completed(cls, table: Mapping[str, Any], folder: Path, reread: bool = False) -> dict[str, Any]:
        """Return an experiment's [robot] table with whatever it needs from files in `folder`."""
        return dict(table)

    def rehearse(self) -> None:
        """Raise BadInput for a mistake that should show before anything is stored or flashed."""

    def compile_simulation(self) -> None:
        """Run one trial, so that compiling is over before a run says that it is evolving."""
        self.simulate(self.decode(np.zeros((1, self.genes.count))), Conditions(np.random.default_rng(0)))

    def world(self, name: str) -> SimulatedWorld:
        """Return the simulated world of that name. Raise GapwalkError if it cannot run on this computer."""
        if name not in self._builders:
            raise BadInput(
                f"This robot has no simulated world {name!r}. Choose one of {', '.join(self.worlds)}; "
                "`gapwalk trial` scores on the robot."
            )
        if name not in self._built:
            self._built[name] = self._builders[name]()
        return self._built[name]

    def check_world(self, world: str) -> None:
        if world != ROBOT:
            self.world(world)

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        return self.world(conditions.world).simulate(parameters, conditions)

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return self.world(conditions.world).evaluate(parameters, conditions)

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        is_built_in = conditions.world in self.built_in_worlds  # a subclass may name further worlds
        return self.world(conditions.world).measure(parameters, conditions) if is_built_in else {}

    def overrides(self, method: str) -> bool:
        """Whether a user's subclass has replaced this method."""
        return not getattr(type(self), method).__module__.startswith("host.")

    def fitness_of_each(self, counters: Mapping[str, Any]) -> Scores:
        """Call `fitness` for each individual. Each counter has a value for each."""
        rows = zip(*(values.tolist() for values in counters.values()), strict=True)
        return np.array([self.fitness(dict(zip(counters, row, strict=True))) for row in rows], np.float64)

    def require_signals(self, inputs: int, outputs: int) -> None:
        """Raise BadInput if a subclass has a network that a compiled simulation cannot drive."""
        if (len(self.network.inputs), len(self.network.outputs)) != (inputs, outputs):
            raise BadInput(
                f"Its simulation needs {inputs} inputs and {outputs} outputs. Keep those, or subclass Robot."
            )

    def controls(self, parameters: Parameters) -> dict[str, Parameters]:
        """Return, by name, the controllers that this one must beat if it is any good."""
        return {"unevolved": np.array([self.network.parameters_near_zero], np.int16)}

    def score_track(self, track: Track, ticks: int) -> dict[str, float]:
        """Score the path that a camera saw in a trial, by scenario. Usually that is the forward speed in cm/s."""
        return {"forward_cm_s": 100 * track.headway_m(step_seconds=0.25) / track.duration}

    def calibration_hints(self) -> dict[str, str]:
        """Return, by name, what the operator should know before calibrating a part."""
        return {}

    def charts(self, parameters: Sequence[int]) -> Iterator["Chart"]:
        """Draw what is particular to this robot about one controller, for the report."""
        return iter(())

    def trial_plant(self, seed: int, physics: bool = False) -> Plant | None:
        """Make the plant for trials on an emulated board, which may be set up otherwise than for roaming."""
        return self.plant(seed, physics)

    def simulated_plant(self, seed: int, world: str = SIM) -> Plant | None:
        """Make the plant that is most like one of its worlds, for a simulated trial that is recorded."""
        return self.trial_plant(seed)

    def film(self, controller: Controller) -> Film | None:
        """Show the controller moving the robot, for the report. None if there is no plant that can be drawn."""
        return film_plant(controller, self.plant(0), "In the model that an emulated board drives.")

    def _closed_loop(self) -> SimulatedWorld:
        from host.worlds.closed_loop import ClosedLoopWorld

        return ClosedLoopWorld(self)
