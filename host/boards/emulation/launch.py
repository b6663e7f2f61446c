"""Starting a target's emulator, and telling an emulated port from a real one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from host.boards.base import EmulatedBoard, Emulator
from host.boards.catalog import emulator_of
from host.boards.emulation.pty_port import require_linux
from host.boards.emulation.robot import EmulatedRobot
from host.hardware.target import Target
from host.support.usercode import is_reference

_MARK = ".emulated"


def usable_emulator(target: Target) -> Emulator:
    """Return the target's emulator, unless it is a built-in one and this system cannot run those."""
    if not is_reference(target.driver("emulator").module):
        require_linux()
    return emulator_of(target)


@contextmanager
def launch(target: Target, robot: EmulatedRobot) -> Iterator[EmulatedBoard]:
    """Run the target's emulator. A marker file beside its port lets any other gapwalk label results as emulated."""
    with usable_emulator(target).start(robot) as emulator:
        mark = Path(emulator.port + _MARK)
        mark.write_text(str(emulator.speed))
        try:
            yield emulator
        finally:
            mark.unlink(missing_ok=True)


def emulated_speed(port: str) -> float | None:
    """Return how much faster than real time the robot on this port runs, or None for a real one."""
    mark = Path(port + _MARK)
    return float(mark.read_text()) if mark.is_file() else None
