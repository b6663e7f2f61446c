"""The study file: an experiment, conditions that change it, seeds, and what to measure of each run."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, field_validator, model_validator

from host.experiments.experiment import MAX_SEED, Experiment, build_experiment, load_experiment, merged
from host.migrations.files import Format2
from host.robots.catalog import presets
from host.study.curve import TOP
from host.support.errors import BadInput
from host.support.files import Model, check_format, read_toml, validate
from host.workflows.adaptation import MAX_TRIALS

FORMAT = 2
MAX_SEEDS = 10_000
WORST = "worst"
_ADAPT = "adapt"

Label = Annotated[str, Field(min_length=1, max_length=100)]


class Measure(Model):
    """A metric, which is one number a run: a figure of the best controller, a test of limits, or a final fitness."""

    world: str = "sim"
    value: str = WORST
    at_least: dict[str, float] = {}
    at_most: dict[str, float] = {}
    last_generations: int | None = Field(default=None, ge=1)
    best: int = Field(default=TOP, ge=1)  # of each of those generations

    @property
    def is_yes_no(self) -> bool:
        return bool(self.at_least or self.at_most)

    @property
    def needs(self) -> set[str]:
        """The controller's scores and figures that it reads."""
        return set() if self.last_generations else {*self.at_least, *self.at_most} or {self.value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.is_yes_no + (self.value != WORST) + (self.last_generations is not None) > 1:
            raise ValueError("give only one of value, limits (at_least, at_most) and last_generations")
        if self.best != TOP and self.last_generations is None:
            raise ValueError("best goes with last_generations")
        return self


class Adapting(Model):
    """A condition's `adapt` table: trials on the robot's stand-in, once the run has ended."""

    trials: int = Field(default=10, ge=0, le=MAX_TRIALS)
    method: Literal["repertoire", "shortlist"] = "repertoire"  # a shortlist is the best in simulation


class StudyFile(Model):
    format: Format2 = 2
    name: str = Field(max_length=255)
    experiment: str
    target: str | None = None  # for robot generations, which a study always emulates
    seeds: tuple[Annotated[StrictInt, Field(ge=0, le=MAX_SEED)], ...] = Field(min_length=1, max_length=MAX_SEEDS)
    varied_bodies: bool = False  # each seed gets its own randomised variant of the robot
    conditions: dict[Label, dict[str, Any]] = Field(min_length=1, max_length=100)
    measures: dict[Label, Measure] = Field(default={"sim score": Measure()}, min_length=1, max_length=100)
    compare: tuple[tuple[str, str], ...] = ()

    @property
    def pairs(self) -> tuple[tuple[str, str], ...]:
        """The conditions to compare: those in `compare`, or else each of the others against the first."""
        first, *others = self.conditions
        return self.compare or tuple((other, first) for other in others)

    def adapting(self, condition: str) -> Adapting | None:
        table = self.conditions[condition].get(_ADAPT)
        return None if table is None else validate(Adapting, table, f"Condition {condition!r}", within=_ADAPT)

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_from_one(cls, seeds: object) -> object:
        if isinstance(seeds, list | tuple):
            return seeds
        if type(seeds) is not int or not 1 <= seeds <= MAX_SEEDS:
            raise ValueError(f"give a count from 1 to {MAX_SEEDS:,}, or a list of seeds")
        return range(1, seeds + 1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("seeds has the same seed twice, which would count one run as two")
        for name, changes in self.conditions.items():
            if "seed" in changes:
                raise ValueError(f"condition {name!r} sets seed, and only `seeds` may")
        for pair in self.compare:
            if len(self.conditions.keys() & pair) != 2:
                raise ValueError(f"compare has {list(pair)}; name two of {', '.join(self.conditions)}")
        return self


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def load_study(source: str) -> tuple[StudyFile, dict[str, Experiment]]:
    """Read a shipped study by name, or a file. Return it with each condition's experiment."""
    path = shipped_studies().get(source.lower(), Path(source))
    if not path.is_file():
        raise BadInput(f"{source} is not a study file. Give one, or choose from {', '.join(shipped_studies())}.")
    data = read_toml(path)
    check_format(data.get("format"), FORMAT, path)
    study = validate(StudyFile, {"name": path.stem, **data}, path)
    if study.target and (path.parent / study.target).is_dir():
        study = study.model_copy(update={"target": str((path.parent / study.target).resolve())})
    base = load_experiment(study.experiment, path.parent).model_dump()
    if study.experiment.lower() in presets():
        base["search"]["tries"] = 1  # a study shows how often a search fails, unless a condition asks for more
    experiments = {
        name: build_experiment(merged(base, changes | {_ADAPT: None}), f"{path}, condition {name!r}", path.parent)
        for name, changes in study.conditions.items()
    }
    return study, experiments
