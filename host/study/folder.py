"""A study's folder: study.json, and a folder for each condition with a result and a best.json for each seed."""

from pathlib import Path

from host.experiments.experiment import Experiment
from host.migrations.files import Format2
from host.study.design import Measure
from host.study.replicate import Outcome, Result
from host.support.errors import BadInput
from host.support.files import Model, check_format, read_json, validate, write_text
from host.support.names import BEST

FORMAT = 2
LOCK = "study.lock"
_PLAN, _RESULT, _FAILURE = "study.json", "result.json", "failure.txt"


class Condition(Model):
    """One of the experiments that a study compares, and the folder for its runs."""

    experiment: Experiment
    folder: str


class StudyPlan(Model):
    """A study file with its experiments filled in."""

    format: Format2 = 2
    name: str
    seeds: tuple[int, ...]
    conditions: dict[str, Condition]
    measures: dict[str, Measure]
    pairs: tuple[tuple[str, str], ...]
    emulated_worlds: tuple[str, ...]
    notes: tuple[str, ...]


class StudyFolder:
    """Reads and writes a study's plan and the outcomes of its runs."""

    def __init__(self, path: Path, plan: StudyPlan) -> None:
        self.path, self.plan = path, plan

    @classmethod
    def open(cls, path: Path) -> "StudyFolder":
        return cls(path, validate(StudyPlan, _read(path / _PLAN), f"The study {path} is damaged"))

    def save_plan(self) -> None:
        write_text(self.path / _PLAN, self.plan.model_dump_json(indent=1))

    def place(self, condition: str, seed: int) -> Path:
        """Return the folder of one run."""
        return self.path / self.plan.conditions[condition].folder / f"seed-{seed}"

    def save(self, condition: str, seed: int, outcome: Outcome) -> None:
        place = self.place(condition, seed)
        place.mkdir(parents=True, exist_ok=True)
        if isinstance(outcome, str):
            write_text(place / _FAILURE, outcome)
            return
        (place / _FAILURE).unlink(missing_ok=True)
        outcome.best.save(place / BEST)
        write_text(place / _RESULT, outcome.result.model_dump_json())  # last, since it marks the run as done

    def results(self, condition: str) -> dict[int, Result]:
        return {
            seed: validate(Result, _read(path), f"{path} is damaged")
            for seed, path in self._files(condition, _RESULT).items()
        }

    def failures(self, condition: str) -> dict[int, str]:
        return {seed: path.read_text("utf-8") for seed, path in self._files(condition, _FAILURE).items()}

    def _files(self, condition: str, name: str) -> dict[int, Path]:
        paths = {seed: self.place(condition, seed) / name for seed in self.plan.seeds}
        return {seed: path for seed, path in paths.items() if path.is_file()}


def is_study(path: Path) -> bool:
    return (path / _PLAN).is_file()


def require_usable(path: Path) -> None:
    """Raise BadInput unless the path is a study that can be read, an empty folder, or not there yet."""
    if is_study(path):
        _read(path / _PLAN)
    elif path.exists() and (not path.is_dir() or {each.name for each in path.iterdir()} - {LOCK, _PLAN + ".part"}):
        raise BadInput(f"{path} exists, and is neither a study nor an empty folder. Choose another --out.")


def _read(path: Path) -> object:
    data = read_json(path)
    check_format(data.get("format") if isinstance(data, dict) else None, FORMAT, path)
    return data
