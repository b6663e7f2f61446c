"""What a sketch target's [values] table and folder say, for its templates and its tools."""

from pydantic import Field, StrictBool

from host.codegen.wiring import BoardValues, Wiring
from host.hardware.chips import USES_OF_VALUES
from host.hardware.chips import known_chips as known_chips  # for the templates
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
    for key in USES_OF_VALUES:
        if f"values.{key}" in target.own_keys and (remedy := _pin_remedy(getattr(board, key), target)):
            raise BadInput(f"{source}: values.{key} must be {remedy}.")
    return board


def _pin_remedy(pin: str, target: Target) -> str | None:
    """Say how the target's pins are written, if this one is written otherwise."""
    pins, pinout = target.pins, target.pinout
    if pins is None or pins.any_name:
        return None
    names = dict.fromkeys([*pins.switch, *pins.analog, *pins.digital])
    if not pinout and not any(name.isdecimal() for name in names):  # they are named after the board's headers
        return None if pin in names else f"left out, or one of {', '.join(names)}"
    is_number = pin.isdecimal() or (pinout and pin in pinout.chip.pins)
    return None if is_number else "a pin's number, such as 5 for GP5 or GPIO5"


def fqbn_of(target: Target) -> str:
    """Return the board's name for arduino-cli, with `Serial` on the chip's own USB port unless the user chose."""
    fqbn, usb = board_of(target).board, pinout.chip.usb if (pinout := target.pinout) else None
    if not (usb and target.pins) or "CDCOnBoot=" in fqbn or set(usb.pins) & set(target.pins.free):
        return fqbn
    if fqbn == usb.off_in:
        return f"{fqbn}:CDCOnBoot=cdc"
    return f"{fqbn},CDCOnBoot=cdc" if fqbn.startswith(f"{usb.off_in}:") else fqbn


def is_uart_taken(wiring: Wiring, target: Target) -> bool:
    """Whether the robot has another use for the first UART of a chip that has its own USB port too."""
    if not ((pinout := target.pinout) and pinout.chip.usb and target.pins):
        return False
    buses = wiring.bus_pins + [wiring.values.sda_pin, wiring.values.scl_pin] * wiring.uses_i2c
    used = {pinout.number(pin) for pin in (*(each.pin for each in wiring.pins), *buses, *target.pins.free)}
    return not used.isdisjoint(pinout.chip.usb.serial_pins)


def users_file(target: Target, name: str) -> str | None:
    """Return the text of a file that the user keeps beside their target.toml, if there is one."""
    path = target.folders[0] / name
    return read_text(path) if path.is_file() else None
