"""A user's robot, wrapped so that whatever it gets wrong is refused by name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from host.body.description import RUNNER_COUNTERS, Body
from host.errors import BadInput
from host.network.arithmetic import ONE
from host.network.description import Network
from host.robot import Conditions, Genes, Genomes, Parameters, Plant, Robot, Scores
from host.robots.drawing import Line, scenery_of
from host.robots.loaded import LoadedRobot
from host.robots.subclassed import inherit
from host.usercode import load_object, require_numbers, split, user_code_errors
from host.worlds.simulated import SimulatedWorld

_REHEARSAL_POPULATION = 3


class UserRobot(LoadedRobot):
    """Builds the user's Robot subclass, and checks all that its methods return."""

    def __init__(self, reference: str, settings: Mapping[str, Any]) -> None:
        self._reference, self._name = reference, split(reference)[1]
        kind = load_object(reference)
        if not (isinstance(kind, type) and issubclass(kind, Robot)):
            raise BadInput(f"{reference} is not a robot. Make it a subclass of host.api.Robot.")
        with user_code_errors(reference):
            self._robot = robot = kind(**settings)
            self.network, self.body, self._genes = robot.network, robot.body, robot.genes
            self.sim_ticks, self.robot_ticks = robot.sim_ticks, robot.robot_ticks
            self.worlds, self.emulated_worlds = robot.worlds, robot.emulated_worlds
            self._check_description()
        super().__init__({name: partial(_UserWorld, robot, reference, name) for name in robot.worlds})
        inherit(self, robot)
        self._low, self._high = np.array([(each.low, each.high) for each in self.network.parameters]).T

    @property
    def genes(self) -> Genes:
        return self._genes

    def decode(self, genomes: Genomes) -> Parameters:
        with user_code_errors(self._reference):
            returned = self._robot.decode(genomes.copy())
        parameters = require_numbers(returned, (len(genomes), len(self._low)), f"{self._name}.decode")
        outside = ((parameters < self._low) | (parameters > self._high)).any(axis=0)
        if outside.any():
            name = self.network.parameters[outside.argmax()].name
            raise BadInput(f"{self._name}.decode put parameter {name} outside its declared range. Clip it.")
        return parameters.astype(np.int16)

    def check_world(self, world: str) -> None:
        with user_code_errors(self._reference):
            self._robot.check_world(world)
        super().check_world(world)

    def fitness(self, counters: Mapping[str, int]) -> float:
        with user_code_errors(self._reference):
            score = self._robot.fitness(counters)
        return float(require_numbers(score, (), f"{self._name}.fitness"))

    def vary(self, rng: np.random.Generator) -> Mapping[str, Any] | None:
        with user_code_errors(self._reference):
            changes = self._robot.vary(rng)
        if not isinstance(changes, Mapping | None):
            raise BadInput(f"{self._name}.vary returned {changes!r:.60}. It must return a dict of keywords.")
        return changes

    def plant(self, seed: int, physics: bool = False) -> Plant | None:
        with user_code_errors(self._reference):
            plant = self._robot.plant(seed, physics)
        return None if plant is None else _UserPlant(plant, self._reference, self.body)

    def rehearse(self) -> None:
        """Call everything that a run will call."""
        rng = np.random.default_rng(0)
        parameters = self.decode(
            rng.uniform(self.genes.low, self.genes.high, (_REHEARSAL_POPULATION, self.genes.count))
        )
        self.simulate(parameters, Conditions(rng, progress=0.0))
        self.evaluate(parameters, Conditions(rng))
        self.fitness(dict.fromkeys((*RUNNER_COUNTERS, *self.body.counters), 0) | {"ticks": self.robot_ticks})

    def _check_description(self) -> None:
        if not isinstance(self.network, Network):
            raise TypeError("network must be what NetworkBuilder.build() returns")
        if not isinstance(self.body, Body):
            raise TypeError("body must be a Body")
        self.body.check(self.network)
        if not (self.genes.count > 0 and self.genes.low < self.genes.high):
            raise ValueError("genes must have a count above 0, and a low below their high")
        if not all(isinstance(ticks, int) and ticks > 0 for ticks in (self.sim_ticks, self.robot_ticks)):
            raise ValueError("sim_ticks and robot_ticks must be whole numbers above 0")
        if "sim" not in self.worlds:
            raise ValueError('worlds must include "sim"')


class _UserWorld(SimulatedWorld):
    """One of the worlds that the user's class names. Its methods learn which from `conditions.world`."""

    def __init__(self, robot: Robot, reference: str, name: str) -> None:
        emulated = name in robot.emulated_worlds
        super().__init__(name, robot.robot_ticks if emulated else robot.sim_ticks, emulated=emulated)
        self._robot, self._reference, self._class_name = robot, reference, split(reference)[1]
        self._evaluate, self._inherited = type(robot).evaluate, None
        if isinstance(robot, LoadedRobot):
            with user_code_errors(reference):
                parent = robot.world(name) if name in robot.built_in_worlds else None
            if parent is not None:
                self.ticks, self.emulated, self.scored_by = parent.ticks, parent.emulated, parent.scored_by
            if not robot.overrides("simulate"):
                self._inherited = parent
            elif not robot.overrides("evaluate"):
                self._evaluate = Robot.evaluate  # or the winner would be chosen by the parent's simulation

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        with user_code_errors(self._reference):
            scores = self._robot.simulate(parameters.copy(), replace(conditions, world=self.name))
        return require_numbers(scores, (len(parameters),), f"{self._class_name}.simulate")

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        with user_code_errors(self._reference):
            named = self._evaluate(self._robot, parameters.copy(), replace(conditions, world=self.name))
        who = f"{self._class_name}.{'simulate' if self._evaluate is Robot.evaluate else 'evaluate'}"
        if not (isinstance(named, dict) and named):
            raise BadInput(f"{who} returned {named!r:.60}. It must return a dict of names and scores.")
        return {str(name): require_numbers(scores, (len(parameters),), who) for name, scores in named.items()}

    def forecast(self, parameters: Parameters, conditions: Conditions) -> Scores | None:
        with user_code_errors(self._reference):
            return self._inherited.forecast(parameters, conditions) if self._inherited else None

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        with user_code_errors(self._reference):
            named = dict(self._robot.measure(parameters.copy(), replace(conditions, world=self.name)))
        who = f"{self._class_name}.measure"
        return {str(name): require_numbers(values, (len(parameters),), who) for name, values in named.items()}


class _UserPlant:
    """Wraps a user's plant, to check its readings and explain its errors."""

    def __init__(self, plant: Plant, reference: str, body: Body) -> None:
        self._plant, self._reference = plant, reference
        self._lowest = np.array([sensor.device.span[0] / ONE for sensor in body.sensors])
        self.sense()  # a first mistake shows here, and not in an emulator's thread

    def move(self, actuators: Sequence[float | None], seconds: float) -> None:
        with user_code_errors(self._reference):
            self._plant.move(actuators, seconds)

    def sense(self) -> Sequence[float]:
        with user_code_errors(self._reference):
            readings = self._plant.sense()
        levels = require_numbers(readings, self._lowest.shape, f"{type(self._plant).__name__}.sense")
        return levels.clip(self._lowest, 1).tolist()

    def put_back(self) -> None:
        with user_code_errors(self._reference):
            self._plant.put_back()

    def scenery(self) -> Sequence[Line]:
        who = f"{type(self._plant).__name__}.scenery"
        with user_code_errors(self._reference):
            lines = [list(line) for line in scenery_of(self._plant)]
        return [require_numbers(line, (len(line), 2), who).tolist() for line in lines]

    @property
    def pose(self) -> Sequence[float]:
        """Where the plant is, for the report and the emulated camera. Like the user's plant, this one may lack it."""
        pose = self._plant.pose  # type: ignore[attr-defined]
        return require_numbers(pose, (3,), f"{type(self._plant).__name__}.pose").tolist()
