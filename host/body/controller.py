"""The controller file: all that is needed to generate firmware, with no robot code at hand."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from host.body.description import Body
from host.migrations.files import migrate_controller
from host.network.description import Network
from host.support.errors import BadInput
from host.support.files import Model, check_format, read_json, read_toml, validate, write_text
from host.support.hashing import stable_hash, without_defaults
from host.support.names import BEST, DATABASE, SETTINGS, slug
from host.support.paths import WRITTEN_IN, followed, relative
from host.support.usercode import anchor, is_reference, split

FORMAT = 3


class Origin(Model):
    """Where a controller comes from, and how good it is."""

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

    def label(self, parameters: Sequence[int] = ()) -> str:
        """Return its name with a hash of its network and its parameters, or of these others, as in rover-3fa2c1d0."""
        digits = stable_hash((without_defaults(self.network), parameters or self.parameters), 8)
        return f"{slug(self.name)[:20] or 'controller'}-{digits}"

    def save(self, path: Path | str) -> None:
        path, data = Path(path), self.model_dump(mode="json", exclude_none=True)
        if is_reference(kind := self.robot.get("kind")):
            data["robot"]["kind"], data[WRITTEN_IN] = relative(kind, path.parent), str(path.parent.resolve())
        write_text(path, TypeAdapter(Any).dump_json(data).decode() + "\n")


def read_controller(path: Path) -> Controller:
    """Read one controller file."""
    data = read_json(path)
    if not isinstance(data, dict) or "format" not in data:
        raise BadInput(f"{path} is not a controller file. Give a run folder or its {BEST}.")
    check_format(data["format"], FORMAT, path)
    data = migrate_controller(data, path.parent)
    written_in = data.pop(WRITTEN_IN, None)
    controller = validate(Controller, data, f"The controller file {path} is damaged")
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
