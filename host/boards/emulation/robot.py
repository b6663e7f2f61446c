"""What every emulator module gives: the context manager `emulate(target, robot) -> Emulator`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from host.body.description import Body
from host.calibration import Calibration
from host.robot import Plant

# Takes bytes on their way, and gives what arrives now. Emulators also call it with b"" often, to release delayed bytes.
Wire = Callable[[bytes], bytes]


def clean_wire(data: bytes) -> bytes:
    return data


@dataclass
class EmulatedRobot:
    """The robot around an emulated board. The wires may be replaced while it runs."""

    body: Body
    calibration: Calibration  # complete; it says how the plant is wired to the pins
    plant: Plant
    to_robot: Wire = clean_wire
    to_host: Wire = clean_wire


class Emulator(Protocol):
    port: str  # stays the same after the link is cut and restored
    speed: float  # about how many emulated seconds pass in a real one during a trial

    def reset(self) -> None:
        """Restart the board, as a power dip does. Its program stays."""

    def unplug(self) -> None:
        """Cut the link until `plug`."""

    def plug(self) -> None: ...

    def press_button(self) -> None:
        """Press and release the robot's stop button."""

    def set_battery(self, millivolts: int) -> None: ...
