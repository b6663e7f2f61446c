"""The runner's commands, as methods."""

import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from host.errors import GapwalkError
from host.link import protocol
from host.link.connection import Connection, Greeting
from host.link.protocol import ARGUMENTS, Command, State, Status

DRIVER_FAULT = (
    "the servo driver restarted or does not answer. Check its VCC, SDA and SCL wires, and that its I2C address is the "
    "target's, usually 0x40 with no jumper closed"
)


class SlotResult(NamedTuple):
    """What FETCH says about one slot's trial."""

    token: int
    state: State
    ticks: int
    missed_deadlines: int
    lowest_mv: int
    counters: tuple[int, ...]  # all of them only when the state is DONE


class Runner:
    """The host's handle on the runner, the program on a board that runs trials.

    protocol.Command explains each method.
    """

    def __init__(self, connection: Connection, greeting: Greeting) -> None:
        self.connection, self.greeting = connection, greeting

    def load(self, slot: int, runs: bytes) -> None:
        self._send(Command.LOAD, ARGUMENTS[Command.LOAD].pack(slot) + runs)

    def copy(self, slot: int, source: int) -> None:
        self._send(Command.COPY, ARGUMENTS[Command.COPY].pack(slot, source))

    def start(self, token: int, slots: range, ticks: int, checksum: int, watch: int, pause: int) -> bool:
        """Start the slots' trials. Return False if the slots do not have that checksum, so that nothing ran."""
        arguments = protocol.START.pack(token, slots.start, len(slots), ticks, checksum, watch, pause)
        return self._send(Command.START, arguments, allowed=Status.WRONG_CHECKSUM) is not None

    def fetch(self, slot: int) -> SlotResult:
        counters: tuple[int, ...] = ()
        while True:
            reply = self._results(Command.FETCH, ARGUMENTS[Command.FETCH].pack(slot, len(counters)))
            token, state, *counts = protocol.RESULT.unpack_from(reply)
            counters += _numbers("i", reply[protocol.RESULT.size :])
            # A finished slot changes only by a reset, and then it is no longer DONE.
            if state != State.DONE or len(counters) >= self.greeting.counters:
                ticks, missed_deadlines, lowest_mv = counts
                return SlotResult(token, State(state), ticks, missed_deadlines, lowest_mv, counters)

    def step(self, slot: int, number: int, inputs: Sequence[int]) -> tuple[int, ...]:
        def part(first: int) -> tuple[int, ...]:
            arguments = protocol.STEP.pack(slot, number, first) + protocol.pack_int16(inputs)
            return _numbers("h", self._results(Command.STEP, arguments))

        return _gather(self.greeting.actuators, part)

    def sense(self) -> tuple[int, tuple[int, ...]]:
        """Read the battery in mV, and each sensor's raw value."""
        battery_mv = 0

        def part(first: int) -> tuple[int, ...]:
            nonlocal battery_mv
            reply = self._results(Command.SENSE, ARGUMENTS[Command.SENSE].pack(first))
            (battery_mv,) = protocol.BATTERY.unpack_from(reply)
            return _numbers("h", reply[protocol.BATTERY.size :])

        readings = _gather(self.greeting.sensors, part)
        return battery_mv, readings

    def pose(self, actuator: int, microseconds: int) -> None:
        if self._send(Command.POSE, protocol.POSE.pack(actuator, microseconds), Status.NO_DRIVER) is None:
            raise GapwalkError(f"No servo can move: {DRIVER_FAULT}.")

    def stop(self) -> None:
        self._send(Command.STOP, b"")

    def forget(self) -> None:
        """Say that the results are stored, so that a brick may switch itself off. Nothing is lost if this fails."""
        self.connection.try_once(Command.FORGET)

    def _results(self, command: Command, arguments: bytes) -> bytes:
        return self._send(command, arguments) or b""

    def _send(self, command: Command, arguments: bytes, allowed: Status = Status.OK) -> bytes | None:
        """Send a command, and return its results, or None if its status is the `allowed` failure."""
        status, results = self.connection.ask(command, arguments)
        if status == Status.BUSY:
            # An earlier host has left a trial running.
            self.stop()
            status, results = self.connection.ask(command, arguments)
        if status not in (Status.OK, allowed):
            raise GapwalkError(
                f"The robot refused the command {command.name} with status {status}. It may have been reset: "
                "check its power and try again."
            )
        return results if status == Status.OK else None


def _numbers(letter: str, data: bytes) -> tuple[int, ...]:
    return tuple(number for (number,) in struct.iter_unpack("<" + letter, data))


def _gather(count: int, part: Callable[[int], tuple[int, ...]]) -> tuple[int, ...]:
    """Collect `count` numbers from as many replies as it takes. `part(first)` fetches those from `first` on."""
    numbers: tuple[int, ...] = ()
    while len(numbers) < count:
        numbers += part(len(numbers))
    return numbers
