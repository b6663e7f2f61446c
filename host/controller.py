"""The controller file: all that is needed to generate firmware, with no robot code at hand."""

import logging
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from host.body.description import Body
from host.errors import BadInput
from host.files import Model, check_format, read_json, read_toml, validate, write_text
from host.migrations import migrate_controller
from host.moving import WRITTEN_IN, followed, relative
from host.network.description import Network
from host.usercode import anchor, is_reference, split

FORMAT = 3
SETTINGS, DATABASE, BEST = "experiment.toml", "run.sqlite", "best.json"  # in a run's folder
ADAPTED = "adapted.json"
REHEARSED = "rehearsed.json"  # what an emulated robot gave, if adapted.json is from a real one
PREVIOUS = "previous-"  # begins the name of a result from before the run went on
_log = logging.getLogger(__name__)


class Origin(Model):
    """Where a controller comes from, and how good it is. Format 1 ends at `fitness`."""

    seed: int
    generation: int
    world: str
    emulated: bool
    fitness: float
    measure: str | None = None  # of trials on the robot
    fresh_trials: int | None = None  # that gave `fitness`, on the robot or its stand-in; 0: it is what chose the winner
    robot_trials: int | None = None  # that the whole run spent there
    scenarios: dict[str, float] = {}  # what `fitness` sums up
    simulated: dict[str, float] = {}  # its scenarios in simulation, if `world` is the robot or its stand-in
    controls: dict[str, float] = {}  # the simulated scores of controllers that it should beat
    warnings: tuple[str, ...] = ()

    @property
    def is_real(self) -> bool:
        """Whether the score is from a real robot, or from a user's function that runs one."""
        return self.world == "robot" and not self.emulated


class Controller(Model):
    """An evolved controller: a network, its parameters and its body, and where they came from."""

    format: Literal[3] = 3
    name: str = Field(max_length=255)  # the user's text: escape it wherever it goes
    robot: dict[str, Any]  # the experiment's [robot] table
    origin: Origin | None = None
    genome: tuple[float, ...] = ()
    parameters: tuple[int, ...]
    network: Network
    body: Body

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.body.check(self.network)
        declared = self.network.parameters
        if len(self.parameters) != len(declared):
            raise ValueError(f"it has {len(self.parameters)} parameters and its network needs {len(declared)}")
        for value, parameter in zip(self.parameters, declared, strict=True):
            if not parameter.low <= value <= parameter.high:
                raise ValueError(f"parameter {parameter.name} is {value}, outside {parameter.low} to {parameter.high}")
        return self

    def save(self, path: Path | str) -> None:
        path, data = Path(path), self.model_dump(mode="json", exclude_none=True)
        if is_reference(kind := self.robot.get("kind")):
            robot = data["robot"] | {"kind": relative(kind, path.parent)}
            data |= {"format": FORMAT, "robot": robot, WRITTEN_IN: str(path.parent.resolve())}
        write_text(path, TypeAdapter(Any).dump_json(data).decode() + "\n")


def load_controller(path: Path | str, *, rehearsal: bool = False) -> Controller:
    """Read a controller file, or a run's current controller, and log which that is.

    A run stands for its adapted controller if that is up to date, and otherwise for its best. One that was adapted to
    an emulated robot counts only in a `rehearsal`.
    """
    path = Path(path)
    if path.is_dir():
        return _current(path, rehearsal)
    if not path.exists() and (previous := path.with_name(PREVIOUS + path.name)).exists():
        raise BadInput(
            f"{path} is out of date, since its run has gone on, and was moved to {previous}. "
            f"For the run's current controller, give its folder, {path.parent}."
        )
    controller = read_controller(path)
    if (path.parent / DATABASE).exists():
        is_adapted = path.name in (ADAPTED, REHEARSED)
        if path.name.startswith(PREVIOUS) or (is_adapted and not is_up_to_date(controller, path.parent)):
            _log.info("Warning: %s is out of date, since its run has gone on.", path)
        elif is_adapted and not rehearsal and controller.origin and controller.origin.emulated:
            _log.info("Warning: %s was adapted to an emulated robot, and not to yours.", path)
    return controller


def load_best(run: Path | str) -> Controller:
    """Read the controller that a run evolved, whether or not it has been adapted since. A file is read as it is."""
    if not Path(run).is_dir():
        return read_controller(Path(run))
    path, previous = Path(run, BEST), Path(run, PREVIOUS + BEST)
    if not path.exists() and previous.exists():
        raise BadInput(
            f"{run} was extended and has not finished. `gapwalk resume` it, or use the best from before: {previous}"
        )
    if not path.exists():
        raise BadInput(f"{run} has no {BEST}. If it is an unfinished run, `gapwalk resume` it.")
    return read_controller(path)


def is_up_to_date(adapted: Controller, run: Path) -> bool:
    """Whether a controller was adapted from the best that the run has now."""
    if adapted.origin is None or not (run / BEST).exists():
        return False
    if not (run / DATABASE).exists():  # only the controllers were copied
        return True
    try:
        with closing(sqlite3.connect(run / DATABASE, timeout=60)) as database:
            (last,) = database.execute("SELECT max(number) FROM generations").fetchone()
    except sqlite3.DatabaseError as error:
        raise BadInput(
            f"Cannot read {run / DATABASE} ({error}), so it is not known whether {ADAPTED} is up to date. Restore "
            f"it from a copy, or copy {BEST} or {ADAPTED} out of the run and give that file."
        ) from error
    return bool(adapted.origin.generation == last)


def _current(run: Path, rehearsal: bool) -> Controller:
    if (run / BEST).exists():
        for path in [run / name for name in [REHEARSED] * rehearsal + [ADAPTED] if (run / name).exists()]:
            adapted = read_controller(path)
            robot = "your robot" if adapted.origin and adapted.origin.is_real else "an emulated robot"
            if not (adapted.origin and is_up_to_date(adapted, run)):
                _log.info("Not using %s: it is out of date, since the run has gone on. Adapt the run again.", path)
            elif adapted.origin.is_real or rehearsal:
                _log.info("Using %s, which was adapted to %s.", path, robot)
                return adapted
            else:
                _log.info("Not using %s, which was adapted to %s.", path, robot)
    best = load_best(run)
    emulated = " It ended its evolution on an emulated robot." if best.origin and best.origin.emulated else ""
    _log.info("Using %s.%s", run / BEST, emulated)
    return best


def read_controller(path: Path) -> Controller:
    """Read one controller file."""
    data = read_json(path)
    if not isinstance(data, dict) or "format" not in data:
        raise BadInput(f"{path} is not a controller file. Give a run folder or its {BEST}.")
    check_format(data["format"], FORMAT, path)
    written_in = data.pop(WRITTEN_IN, None)
    controller = validate(Controller, migrate_controller(data), f"The controller file {path} is damaged")
    if not is_reference(kind := controller.robot.get("kind")):
        return controller
    kind = _corrected(kind, path.parent) or followed(kind, path.parent, written_in)
    return controller.model_copy(update={"robot": controller.robot | {"kind": kind}})


def _corrected(stored: Any, folder: Path) -> str | None:
    """Return the robot that the experiment.toml of a run in this folder names, if a user has corrected its path."""
    with suppress(BadInput, KeyError, TypeError):
        named = read_toml(folder / SETTINGS)["robot"]["kind"] if (folder / DATABASE).exists() else stored
        if named != stored and is_reference(named) and split(named)[1] == split(stored)[1]:
            return str(anchor(named, folder)) if (folder / split(named)[0]).is_file() else None
    return None
