"""Comparing a board's network with the reference, bit for bit."""

import random
from collections.abc import Iterator

from host.boards.board import Board
from host.body.controller import Controller
from host.link import protocol
from host.network.arithmetic import ONE
from host.network.reference import Reference
from host.support.errors import BadInput, GapwalkError

_HELD_STEPS = 5  # long enough for slow neurons and gates to answer an input


def most_inputs(board: Board) -> int:
    """How many network inputs one STEP request can carry to this board."""
    return (board.limits.request_bytes - protocol.FRAME_OVERHEAD - protocol.STEP.size) // 2


def verify(board: Board, controller: Controller, steps: int) -> None:
    """Step the flashed controller beside the reference, with no motion. Raise at the first difference."""
    runner, network = board.runner(), controller.network
    if len(network.inputs) > most_inputs(board):
        raise BadInput(
            f"{board.target.name} can be verified with at most {most_inputs(board)} network inputs, and this network "
            f"has {len(network.inputs)}. Its trials still run. To verify it, use a board with longer requests."
        )
    greeting, advice = runner.greeting, board.target.upload_advice
    shape = (len(controller.body.sensors), len(controller.body.actuators))
    if (greeting.sensors, greeting.actuators) != shape:
        raise GapwalkError(
            f"The board holds another robot's controller, with {greeting.sensors} sensors and {greeting.actuators} "
            f"outputs in place of {shape[0]} and {shape[1]}. {advice}"
        )
    # The id's high half may also cover a calibration.
    compared = 0xFFFF if board.limits.takes_calibration else 0xFFFFFFFF
    is_same = (
        protocol.without_flags(greeting.controller_id) ^ protocol.controller_id(controller.parameters)
    ) & compared == 0
    runner.copy(0, protocol.BAKED_IN)
    reference = Reference(network, controller.parameters)
    with board.operator.progress("Verifying") as report:
        for number, inputs in zip(range(steps), _inputs(len(network.inputs)), strict=False):
            on_board = runner.step(0, number, inputs, len(network.outputs))
            outputs = zip(network.output_names, on_board, reference.step(inputs), strict=True)
            for name, found, expected in outputs:
                if found != expected:
                    cause = "computes otherwise with the same parameters" if is_same else "holds another controller"
                    raise GapwalkError(
                        f"At step {number}, signal {name} is {found} on the board and {expected} in the reference. "
                        f"The board {cause}. {'Run `gapwalk flash` --force.' if is_same else advice}"
                    )
            report(number + 1, steps)
    if not is_same:
        raise GapwalkError(f"The outputs agree for {steps} steps, but the board holds other parameters. {advice}")


def _inputs(count: int) -> Iterator[list[int]]:
    rng = random.Random(0)
    while True:
        inputs = [rng.choice((0, 0, ONE, rng.randint(0, ONE), rng.randint(-ONE, ONE))) for _ in range(count)]
        yield from [inputs] * _HELD_STEPS
