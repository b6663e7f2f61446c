"""Driving the robot on a board: sending it commands, and noticing when it has stopped taking them."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from numbers import Real

from host.boards.board import Board
from host.codegen.firmware import Firmware
from host.link import protocol
from host.link.protocol import State
from host.link.runner import Driving
from host.link.slots import Slots
from host.link.transport import LinkLost, NoReply
from host.network.arithmetic import ONE
from host.operator.controls import STAND, DriveCommand, Pose
from host.support.clock import REAL_TIME
from host.support.errors import BadInput, GapwalkError

_REPEAT_SECONDS = 0.04  # so that a command lasts while a lost request is sent again
_HALT_SECONDS = 0.3  # for a gait to put its feet down
_LONGEST_SECONDS = 86_400
_RESET = "The board was reset, so the robot has stopped. Check its power, and give servos a supply of their own"
_STOPPED = "The robot was stopped, by its button or by another host"


class DrivenRobot:
    """A robot that follows a script's commands, as `connect` yields it. Use it from one thread."""

    def __init__(self, board: Board, firmware: Firmware, path: Sequence[Pose] | None) -> None:
        self._board, self._firmware, self._path = board, firmware, path
        self._runner = board.runner()
        self._clock, self._tick_seconds = self._runner.connection.clock, self._runner.greeting.tick_ms / 1000
        self._ticket = 0
        self.battery_mv = 0  # as `sensors` last read it, or 0 if the board does not measure it
        self._is_open = self._answers = True

    @property
    def emulated(self) -> bool:
        return self._board.emulated

    @property
    def pose(self) -> Pose | None:
        """Where the robot is, if the port is `emulated`."""
        return self._path[-1] if self._path else None

    @property
    def path(self) -> list[Pose]:
        """Its poses so far, if the port is `emulated`."""
        return list(self._path or ())

    def drive(self, forward: float = 0, left: float = 0, turn: float = 0, *, seconds: float | None = None) -> None:
        """Send a command, which the robot follows for 0.3 s unless another comes.

        With `seconds`, keep it up for that long by the board's clock, and then end it.
        """
        command = DriveCommand(forward, left, turn)
        for name, value in command._asdict().items():
            _check(name, value, -1, 1)
        if seconds is not None:
            _check("seconds", seconds, 0, _LONGEST_SECONDS)
        with self._talking(keeps_real_time=seconds is None):
            status = self._follow(command)
            if seconds is not None:
                self._keep_up(command, status, seconds)
                self._send(STAND)

    def stop(self) -> None:
        """End the command, and return once the robot stands."""
        with self._talking():
            if self._send(STAND).state == State.RUNNING:
                self._clock.sleep(_HALT_SECONDS)

    def sensors(self) -> dict[str, float]:
        """Return each sensor's level by its name: from 0 to 1, or from -1 if it has a sign."""
        with self._talking(keeps_real_time=True):
            self.battery_mv, readings = self._runner.sense()
        sensors = self._firmware.devices.sensors
        return {sensor.name: sensor.level_of(reading) for sensor, reading in zip(sensors, readings, strict=True)}

    @contextmanager
    def _standing(self) -> Iterator[None]:
        """Start the servos, and bring the robot to a halt when the context ends."""
        with self._talking():
            self._stand_up()
        try:
            yield
        finally:
            if self._answers:
                with suppress(GapwalkError):  # a robot that is out of reach stands by itself
                    self.stop()
            self._is_open = False
            self._clock.hold()

    @contextmanager
    def _talking(self, keeps_real_time: bool = False) -> Iterator[None]:
        """Hold an emulator's clock for one call. Between calls it runs in real time, as a real robot's does."""
        if not self._is_open:
            raise GapwalkError("The connection to the robot is closed. Drive it inside the `with` block of `connect`.")
        self._clock.hold()
        lead = self._clock.now() - time.monotonic()
        try:
            yield
            self._answers = True
            if keeps_real_time:  # or a script's loop would run an emulator faster than real time
                REAL_TIME.sleep(self._clock.now() - time.monotonic() - lead)
        except (LinkLost, NoReply) as error:
            self._answers = False
            raise type(error)(f"The link is lost, and with no commands the robot stands. {error}") from error
        finally:
            self._clock.let_run()

    def _stand_up(self) -> None:
        """Start the controller with no command, and wait until all servos have started."""
        board, controller = self._board, self._firmware.controller
        if (ticket := self._runner.take_ticket()) is None:
            raise GapwalkError(f"{board.title} has a program that cannot be driven. {board.target.upload_advice}")
        self._ticket = ticket
        if board.limits.takes_calibration:  # such a board may be hard to flash, so it may hold another controller
            Slots(self._runner, board.limits.request_bytes).place([controller.parameters], range(1), ())
        else:
            self._runner.copy(0, protocol.BAKED_IN)
        board.operator.while_starting()
        while (status := self._send(STAND)).state == State.WAITING:
            self._clock.sleep(_REPEAT_SECONDS)
            board.operator.while_starting()
        self._require_running(status)

    def _follow(self, command: DriveCommand) -> Driving:
        """Send a command. If the board let go of its servos only because it heard nothing, start them again."""
        status = self._send(command)
        if status.state == State.HOST_GONE:
            self._stand_up()
            status = self._send(command)
        return self._require_running(status)

    def _keep_up(self, command: DriveCommand, status: Driving, seconds: float) -> None:
        """Repeat a command until the board has ticked for this long, less the tick in which the next one arrives."""
        ticks_left = round(seconds / self._tick_seconds) - 1
        while ticks_left > 0:
            self._clock.sleep(min((ticks_left - 1) * self._tick_seconds, _REPEAT_SECONDS))
            before, status = status, self._require_running(self._send(command))
            ticks_left -= (status.ticks - before.ticks) & 0xFFFF

    def _require_running(self, status: Driving) -> Driving:
        if status.state == State.RUNNING:
            return status
        if status.state == State.POWER_DIP:
            ending = f"The robot has stopped, since {self._runner.driver_fault()}"
        else:
            ending = _RESET if status.state == State.IDLE else _STOPPED
        raise GapwalkError(f"{ending}. To go on driving, connect again.")

    def _send(self, command: DriveCommand) -> Driving:
        status = self._runner.drive(self._ticket, [round(float(each) * ONE) for each in command])
        is_ours = status.ticket == self._ticket or status.state == State.IDLE
        return status if is_ours else status._replace(state=State.STOPPED)


@contextmanager
def driving(board: Board, firmware: Firmware, path: Sequence[Pose] | None = None) -> Iterator[DrivenRobot]:
    """Yield the robot on a board that holds this firmware. It stands at the start, and again at the end."""
    robot = DrivenRobot(board, firmware, path)
    with robot._standing():
        yield robot


def _check(name: str, value: float, low: float, high: float) -> None:
    if not (isinstance(value, Real) and low <= value <= high):
        raise BadInput(f"{name} is {value!r:.40}. Give a number from {low} to {high:,}.")
