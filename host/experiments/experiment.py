"""The experiment file: a robot, an optimiser, a schedule and a seed."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from host.experiments.optimiser_settings import complete_settings
from host.experiments.schedule import MAX_GENERATIONS, Schedule
from host.experiments.trial_settings import TrialSettings
from host.migrations.files import Format2
from host.robots.catalog import presets, robot_class
from host.robots.robot import Robot
from host.robots.worlds import check_world, world_names
from host.simulation.world import ROBOT
from host.support.errors import BadInput
from host.support.files import Model, check_format, read_toml, validate
from host.support.names import DATABASE, SETTINGS
from host.support.usercode import anchor, is_reference

FORMAT = 2
MAX_SEED = 2**63 - 1
_USER_CODE = {"robot": "kind", "optimiser": "kind", "trials": "measure"}
_parsed = lru_cache(maxsize=16)(Schedule.parse)  # a run asks for its plan in each of its many epochs


class SearchSettings(Model):
    """The [search] table: when to run the schedule's first epoch again from the start."""

    tries: int = Field(default=1, ge=1, le=100)
    good_enough: float | None = None  # a try whose best scores this in its worst scenario is kept
    min_generations: int = Field(default=1, ge=1)  # a shorter epoch is not expected to get there, and runs once

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.tries > 1 and self.good_enough is None:
            raise ValueError("with more than one try, give good_enough, the score at which to stop")
        return self


class Experiment(Model):
    format: Format2 = 2
    name: str = Field(default="experiment", max_length=255)
    seed: int = Field(default=1, ge=0, le=MAX_SEED)
    schedule: str = Field(default="100sim", max_length=100_000)
    robot: dict[str, Any]
    optimiser: dict[str, Any] = {}  # with every default filled in, once it is built
    trials: TrialSettings = TrialSettings()
    search: SearchSettings = SearchSettings()

    @field_validator("schedule")
    @classmethod
    def _check_schedule(cls, text: str) -> str:
        _parsed(text)
        return text

    @property
    def plan(self) -> Schedule:
        """The schedule, parsed."""
        return _parsed(self.schedule)

    def changed(self, **changes: Any) -> "Experiment":
        """Return a validated copy with these keys changed, as `merged` changes them."""
        return build_experiment(merged(self.model_dump(), changes), "The options", Path.cwd())

    def with_generations(self, total: int | None) -> "Experiment":
        """Return a copy whose schedule is cut or lengthened to `total` generations. None changes nothing."""
        if total is None:
            return self
        if not 1 <= total <= MAX_GENERATIONS:
            raise BadInput(f"--generations is {total}. Give a number from 1 to {MAX_GENERATIONS:,}.")
        return self.changed(schedule=str(self.plan.fitted(total)))

    def with_measure(self, measure: str | None) -> "Experiment":
        return self if measure is None else self.changed(trials={"measure": measure})

    def with_references(self, change: Callable[[Any], Any]) -> "Experiment":
        """Return a copy in which `change` has been applied to each key that may name a user's Python."""
        robot, optimiser = ({**table, "kind": change(table.get("kind"))} for table in (self.robot, self.optimiser))
        trials = self.trials.model_copy(update={"measure": change(self.trials.measure)})
        return self.model_copy(update={"robot": robot, "optimiser": optimiser, "trials": trials})

    def check_worlds(self, robot: Robot) -> None:
        """Check that the robot has each world that the schedule names, and that it can run here."""
        known = (*world_names(robot), ROBOT)
        for world, _ in self.plan.epochs:
            if world not in known:
                raise BadInput(f"The schedule names the world {world!r}. This robot has {', '.join(known)}.")
            check_world(robot, world)

    def differences(self, other: "Experiment") -> dict[str, tuple[Any, Any]]:
        """Return each key that differs, as `table.key`, with both values."""
        mine, theirs = dict(self._flat()), dict(other._flat())
        return {key: (mine.get(key), theirs.get(key)) for key in mine | theirs if mine.get(key) != theirs.get(key)}

    def _flat(self) -> Iterator[tuple[str, Any]]:
        for name, value in self.model_dump(mode="json").items():
            if isinstance(value, dict):
                yield from ((f"{name}.{key}", inner) for key, inner in value.items())
            else:
                yield name, value


def load_experiment(source: str | Path, folder: Path = Path(), **changes: Any) -> Experiment:
    """Read a preset by name, or a file or a run's settings relative to `folder`. `changes` replace keys of the file."""
    path = presets().get(str(source).lower(), folder / source)
    path = path / SETTINGS if path.is_dir() else path
    if not path.is_file():
        raise BadInput(
            f"{source} is neither a preset nor an experiment file. Choose one of {', '.join(presets())}, "
            "or write a file: gapwalk init octopod --out experiment.toml"
        )
    data = {"name": path.stem, **read_toml(path)}
    experiment = build_experiment(data, path, path.parent, reread=not (path.parent / DATABASE).exists())
    return experiment.changed(**changes)


def build_experiment(data: Mapping[str, Any], source: object, folder: Path, reread: bool = False) -> Experiment:
    """Validate an experiment's keys, and fill in defaults. Users' files are looked for relative to `folder`.

    With `reread`, a file of which the experiment has a copy is read again if it is there.
    """
    check_format(data.get("format"), FORMAT, source)
    data = dict(data)
    for table, key in _USER_CODE.items():
        if isinstance(data.get(table), dict) and key in data[table]:
            choice = data[table][key]
            built_in = isinstance(choice, str) and not is_reference(choice)
            data[table] = {**data[table], key: choice.lower() if built_in else anchor(choice, folder)}
    experiment = validate(Experiment, data, source)
    robot = robot_class(experiment.robot.get("kind")).complete_table(experiment.robot, folder, reread)
    return experiment.model_copy(update={"robot": robot, "optimiser": complete_settings(experiment.optimiser, source)})


def merged(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return `data` with `changes` applied.

    None changes nothing. Tables are merged key by key, at any depth, unless one names another `kind`.
    """
    result = dict(data)
    for key, new in changes.items():
        old = result.get(key)
        if isinstance(new, dict) and isinstance(old, dict) and new.get("kind", old.get("kind")) == old.get("kind"):
            result[key] = merged(old, new)
        elif new is not None:
            result[key] = new
    return result
