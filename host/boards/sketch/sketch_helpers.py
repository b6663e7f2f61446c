"""What a sketch target's [values] table and folder say, for its templates and its tools."""

from pydantic import Field

from host.codegen.wiring import BoardValues
from host.files import read_text, validate
from host.target import Target

SKETCH = "gapwalk_robot"


class SketchBoard(BoardValues):
    board: str = Field(default="", pattern=r"^(\w[\w.-]*:[\w.-]+:[\w.-]+(:[\w.=,-]+)?)?$")  # its FQBN
    stream: str = Field(default="", pattern=r"^([A-Za-z_]\w*)?$")  # a second link, such as Serial1
    stream_baud: int = Field(default=9600, ge=0, le=4_000_000)  # with 0, custom_begin starts it
    wifi: bool = False
    wifi_port: int = Field(default=2323, ge=1, le=65_535)
    starts_by_itself: bool | None = None

    @property
    def starts(self) -> bool:
        """Whether it runs its controller if no host speaks. A host is slower to come by radio, so then it waits."""
        return not (self.wifi or self.stream) if self.starts_by_itself is None else self.starts_by_itself


def board_of(target: Target) -> SketchBoard:
    return validate(SketchBoard, target.values, f"Target {target.name}", within="values")


def users_file(target: Target, name: str) -> str | None:
    """Return the text of a file that the user keeps beside their target.toml, if there is one."""
    path = target.folders[0] / name
    return read_text(path) if path.is_file() else None
