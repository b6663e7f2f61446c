"""The controller file: all that is needed to generate firmware, with no robot code at hand."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from host.body.description import Body
from host.errors import BadInput
from host.files import Model, check_format, read_json, validate, write_text
from host.network.description import Network

FORMAT = 1
BEST = "best.json"


class Origin(Model):
    """How a controller was chosen."""

    seed: int
    generation: int
    world: str
    emulated: bool
    fitness: float


class Controller(Model):
    """An evolved controller: a network, its parameters and its body, and where they came from."""

    format: Literal[1] = 1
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

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json(exclude_none=True) + "\n")


def load_controller(path: Path | str) -> Controller:
    """Read a controller file, or the best controller of a run folder."""
    path = Path(path)
    if path.is_dir():
        path /= BEST
        if not path.exists():
            raise BadInput(f"{path.parent} has no {BEST}. If it is an unfinished run, `gapwalk resume` it.")
    data = read_json(path)
    if not isinstance(data, dict) or "format" not in data:
        raise BadInput(f"{path} is not a controller file. Give a run folder or its {BEST}.")
    check_format(data["format"], FORMAT, path)
    return validate(Controller, data, f"The controller file {path} is damaged")
