"""What a sketch target's [values] table and folder say, for its templates and its tools."""

from pydantic import Field, StrictBool

from host.codegen.wiring import BoardValues
from host.hardware.target import Target
from host.support.errors import BadInput
from host.support.files import read_text, validate

SKETCH = "gapwalk_robot"


class SketchBoard(BoardValues):
    board: str = Field(default="", pattern=r"^(\w[\w.-]*:[\w.-]+:[\w.-]+(:[\w.=,-]+)?)?$")  # its FQBN
    stream: str = Field(default="", pattern=r"^([A-Za-z_]\w*)?$")  # a second link, such as Serial1
    stream_baud: int = Field(default=9600, ge=0, le=4_000_000)  # with 0, custom_begin starts it
    wifi: bool = False
    wifi_port: int = Field(default=2323, ge=1, le=65_535)
    starts_by_itself: StrictBool = False


def board_of(target: Target) -> SketchBoard:
    """Check the target's [values] table, and return it as a SketchBoard."""
    source = f"Target {target.name}"
    board = validate(SketchBoard, target.values, source, within="values")
    if board.stream == "Serial":
        raise BadInput(f"{source}: the sketch always listens on Serial. Remove values.stream, and set link.baud.")
    for key in ("button_pin", "battery_pin", "sda_pin", "scl_pin"):
        if target.pins and not target.pins.any_name and not getattr(board, key).isdecimal():
            raise BadInput(f"{source}: values.{key} must be a pin's number, such as 5 for GP5 or GPIO5.")
    return board


def users_file(target: Target, name: str) -> str | None:
    """Return the text of a file that the user keeps beside their target.toml, if there is one."""
    path = target.folders[0] / name
    return read_text(path) if path.is_file() else None
