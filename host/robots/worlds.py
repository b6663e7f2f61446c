"""A robot's simulated worlds, as evolution uses them: those that it names, and the closed loop with its plant."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from host.body.description import RUNNER_COUNTERS
from host.body.plant import Plant
from host.robots.calls import decode, fitness_of, fitness_of_each, roaming_plant, running
from host.robots.robot import Robot, overrides
from host.simulation.population import Conditions, Parameters, Scores
from host.simulation.scales import COUNTERS
from host.simulation.tick import Controllers, Plants
from host.simulation.world import CLOSED_LOOP, ROBOT, SIM, SimulatedWorld
from host.support.errors import BadInput
from host.support.usercode import require_numbers

_CLOSED_LOOP_TRIALS, _DRY_RUN_POPULATION = 4, 3


def world_names(robot: Robot) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*robot.worlds, CLOSED_LOOP]))


def world_of(robot: Robot, name: str) -> SimulatedWorld:
    """Return the robot's simulated world of that name."""
    if name in robot.worlds:
        return _NamedWorld(robot, name)
    if name == CLOSED_LOOP:
        return ClosedLoopWorld(robot, CLOSED_LOOP, robot.robot_ticks, lambda seed: roaming_plant(robot, seed))
    raise BadInput(
        f"This robot has no simulated world {name!r}. Choose one of {', '.join(world_names(robot))}; "
        "`gapwalk trial` scores on the robot."
    )


def check_world(robot: Robot, name: str) -> None:
    """Raise GapwalkError if this world cannot run on this computer."""
    with running(robot):
        robot.check_world(name)
    if name != ROBOT:
        world_of(robot, name)


def dry_run(robot: Robot) -> None:
    """Call what a run will call, so that mistakes show and compiling is over before it starts."""
    rng, genes = np.random.default_rng(0), robot.genes
    with running(robot):
        robot.check_before_run()
    parameters = decode(robot, rng.uniform(genes.low, genes.high, (_DRY_RUN_POPULATION, genes.count)))
    world_of(robot, SIM).simulate(parameters, Conditions(rng, progress=0.0))
    if robot.user_source:
        world_of(robot, SIM).evaluate(parameters, Conditions(rng))
        fitness_of(robot, dict.fromkeys((*RUNNER_COUNTERS, *robot.body.counters), 0) | {"ticks": robot.robot_ticks})
        robot.user_source.data.settle()


def data_hashes(robot: Robot) -> list[str]:
    """Return a hash of each data file of a user's robot, as it was when the robot was loaded."""
    if robot.user_source is None:
        return []
    if robot.user_source.data.hashes is None:
        dry_run(robot)
    return robot.user_source.data.hashes or []


class _NamedWorld(SimulatedWorld):
    """One of `Robot.worlds`. The robot's methods learn which from `conditions.world`."""

    def __init__(self, robot: Robot, name: str) -> None:
        emulated = name in robot.emulated_worlds
        super().__init__(name, robot.robot_ticks if emulated else robot.sim_ticks, emulated=emulated)
        self._robot, self._who = robot, type(robot).__name__

    @property
    def scored_by(self) -> str:
        with running(self._robot):
            world = self._robot.get_simulated_world(self.name)
        return world.scored_by if world else ""

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        if self._robot.user_source is None:  # as in `decode`
            return self._robot.simulate(parameters, self._here(conditions))
        with running(self._robot):
            scores = self._robot.simulate(parameters.copy(), self._here(conditions))
        return require_numbers(scores, (len(parameters),), f"{self._who}.simulate")

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        with running(self._robot):
            named = self._robot.evaluate(parameters.copy(), self._here(conditions))
        who = f"{self._who}.{'evaluate' if overrides(type(self._robot), 'evaluate') else 'simulate'}"
        if not (isinstance(named, dict) and named):
            raise BadInput(f"{who} returned {named!r:.60}. It must return a dict of names and scores.")
        return {str(name): require_numbers(scores, (len(parameters),), who) for name, scores in named.items()}

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        with running(self._robot):
            named = dict(self._robot.measure(parameters.copy(), self._here(conditions)))
        who = f"{self._who}.measure"
        return {str(name): require_numbers(values, (len(parameters),), who) for name, values in named.items()}

    def forecast(self, parameters: Parameters, conditions: Conditions) -> Scores | None:
        if overrides(type(self._robot), "simulate"):
            return None
        with running(self._robot):
            world = self._robot.get_simulated_world(self.name)
            return world.forecast(parameters, conditions) if world else None

    def _here(self, conditions: Conditions) -> Conditions:
        return conditions if conditions.world == self.name else replace(conditions, world=self.name)


class ClosedLoopWorld(SimulatedWorld):
    """Each individual drives a plant of its own, and is scored from its counters like a trial on the robot."""

    scored_by = COUNTERS

    def __init__(self, robot: Robot, name: str, ticks: int, make_plant: Callable[[int], Plant | None]) -> None:
        super().__init__(name, ticks, emulated=name != SIM)
        self._robot, self._make_plant = robot, make_plant
        self._trial_ticks = 0 if name == CLOSED_LOOP else ticks  # in that world, the robot roams with no host
        self._plant(0)  # a robot with no plant is refused before a run starts

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        seed = int(conditions.rng.integers(2**31))  # one for all, so that no individual has a luckier start
        controllers = Controllers(self._robot.network, self._robot.body, parameters, self._trial_ticks)
        controllers.drive(Plants([self._plant(seed) for _ in parameters]), self.ticks)
        with running(self._robot):
            scores = fitness_of_each(self._robot, controllers.counters)
        return require_numbers(scores, (len(parameters),), f"{type(self._robot).__name__}.fitness")

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        return {"fitness": np.mean([self.simulate(parameters, conditions) for _ in range(_CLOSED_LOOP_TRIALS)], axis=0)}

    def _plant(self, seed: int) -> Plant:
        if (plant := self._make_plant(seed)) is None:
            raise BadInput(f"The world {self.name} needs a plant, and this robot has none. Give it a `plant` method.")
        return plant
