"""A user's robot, wrapped so that whatever it gets wrong is refused by name."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from host.body.description import RUNNER_COUNTERS, Body
from host.errors import BadInput
from host.network.arithmetic import ONE
from host.network.description import Network
from host.robot import Conditions, Genes, Genomes, Parameters, Plant, Robot, Scores
from host.robots.data_files import DataFiles
from host.robots.drawing import Line, scenery_of
from host.robots.loaded import LoadedRobot
from host.robots.subclassed import inherit
from host.usercode import code_of, forget_modules, load_object, require_numbers, split, user_code_errors
from host.worlds.simulated import SimulatedWorld

_REHEARSAL_POPULATION = 3


class _Load(NamedTuple):
    code: list[str]
    data: DataFiles
    modules_before: set[str]  # those that the user's own program had imported, before the first load


_last_loads: dict[str, _Load] = {}  # by reference


class UserRobot(LoadedRobot):
    """Builds the user's Robot subclass, and checks all that its methods return."""

    def __init__(self, reference: str, settings: Mapping[str, Any]) -> None:
        self._reference, self._name = reference, split(reference)[1]
        self._data = DataFiles(reference)
        kind = self._load_class()
        self._data.add_named(settings)
        if not (isinstance(kind, type) and issubclass(kind, Robot)):
            raise BadInput(f"{reference} is not a robot. Make it a subclass of host.api.Robot.")
        with self._running():
            self._robot = robot = kind(**settings)
            self.network, self.body, self._genes = robot.network, robot.body, robot.genes
            self.sim_ticks, self.robot_ticks = robot.sim_ticks, robot.robot_ticks
            self.worlds, self.emulated_worlds = robot.worlds, robot.emulated_worlds
            self._check_description()
        super().__init__({name: partial(_UserWorld, robot, self._running, self._name, name) for name in robot.worlds})
        inherit(self, robot)
        self._low, self._high = np.array([(each.low, each.high) for each in self.network.parameters]).T

    @property
    def genes(self) -> Genes:
        return self._genes

    def data_hashes(self) -> list[str]:
        """Return a hash of each of its data files, as they were when it was loaded."""
        if self._data.hashes is None:
            self.rehearse()
        return self._data.hashes or []

    def decode(self, genomes: Genomes) -> Parameters:
        with self._running():
            returned = self._robot.decode(genomes.copy())
        parameters = require_numbers(returned, (len(genomes), len(self._low)), f"{self._name}.decode")
        outside = ((parameters < self._low) | (parameters > self._high)).any(axis=0)
        if outside.any():
            name = self.network.parameters[outside.argmax()].name
            raise BadInput(f"{self._name}.decode put parameter {name} outside its declared range. Clip it.")
        return parameters.astype(np.int16)

    def check_world(self, world: str) -> None:
        with self._running():
            self._robot.check_world(world)
        super().check_world(world)

    def fitness(self, counters: Mapping[str, int]) -> float:
        with self._running():
            score = self._robot.fitness(counters)
        return float(require_numbers(score, (), f"{self._name}.fitness"))

    def vary(self, rng: np.random.Generator) -> Mapping[str, Any] | None:
        with self._running():
            changes = self._robot.vary(rng)
        if not isinstance(changes, Mapping | None):
            raise BadInput(f"{self._name}.vary returned {changes!r:.60}. It must return a dict of keywords.")
        return changes

    def plant(self, seed: int, physics: bool = False) -> Plant | None:
        with self._running():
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
        self._data.settle()

    def _load_class(self) -> object:
        """Run the user's file, and note its code as it is now: a later edit does not reach this robot."""
        reference = self._reference
        self.code = code_of(reference) if split(reference)[0].is_file() else []
        last = _last_loads.get(reference) or _Load(self.code, self._data, set(sys.modules))
        if self.code and (last.code != self.code or last.data.were_read):
            forget_modules(reference, last.modules_before)  # they would keep their old code and data
        _last_loads[reference] = _Load(self.code, self._data, last.modules_before)
        with self._data.watching():
            return load_object(reference)

    @contextmanager
    def _running(self) -> Iterator[None]:
        """Run the user's code, explain its errors, and watch its data files."""
        with self._data.watching(), user_code_errors(self._reference):
            yield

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

    def __init__(
        self, robot: Robot, running: Callable[[], AbstractContextManager[None]], class_name: str, name: str
    ) -> None:
        emulated = name in robot.emulated_worlds
        super().__init__(name, robot.robot_ticks if emulated else robot.sim_ticks, emulated=emulated)
        self._robot, self._running, self._class_name = robot, running, class_name
        self._evaluate, self._inherited = type(robot).evaluate, None
        if isinstance(robot, LoadedRobot):
            with self._running():
                parent = robot.world(name) if name in robot.built_in_worlds else None
            if parent is not None:
                self.ticks, self.emulated, self.scored_by = parent.ticks, parent.emulated, parent.scored_by
            if not robot.overrides("simulate"):
                self._inherited = parent
            elif not robot.overrides("evaluate"):
                self._evaluate = Robot.evaluate  # or the winner would be chosen by the parent's simulation

    def simulate(self, parameters: Parameters, conditions: Conditions) -> Scores:
        with self._running():
            scores = self._robot.simulate(parameters.copy(), replace(conditions, world=self.name))
        return require_numbers(scores, (len(parameters),), f"{self._class_name}.simulate")

    def evaluate(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        with self._running():
            named = self._evaluate(self._robot, parameters.copy(), replace(conditions, world=self.name))
        who = f"{self._class_name}.{'simulate' if self._evaluate is Robot.evaluate else 'evaluate'}"
        if not (isinstance(named, dict) and named):
            raise BadInput(f"{who} returned {named!r:.60}. It must return a dict of names and scores.")
        return {str(name): require_numbers(scores, (len(parameters),), who) for name, scores in named.items()}

    def forecast(self, parameters: Parameters, conditions: Conditions) -> Scores | None:
        with self._running():
            return self._inherited.forecast(parameters, conditions) if self._inherited else None

    def measure(self, parameters: Parameters, conditions: Conditions) -> dict[str, Scores]:
        with self._running():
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
