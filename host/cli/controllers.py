"""The commands evaluate and replay."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from host.cli.common import ControllerArgument, JsonOption, RecordOption, show


def evaluate(
    controller: ControllerArgument,
    world: Annotated[
        str, typer.Option(help="sim, or another of the robot's simulated worlds: physics, emulated, closed_loop.")
    ] = "sim",
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other trials.")] = 0,
    record: RecordOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a controller on fresh trials."""
    from host.workflows import evaluation

    emulated, scores, measured, controls, warnings = evaluation.evaluate(
        controller, world, seed, record, with_controls=True
    )
    shown = scores | measured | controls
    width = max(map(len, shown))
    lines = [f"{name:<{width}}  {value:.5g}{'  (emulated)' if emulated else ''}" for name, value in shown.items()]
    data = {"world": world, "emulated": emulated, "scores": scores, "worst": min(scores.values()), "figures": measured}
    lines += [f"One more simulated trial is recorded in {record}"] * bool(record)
    lines += [f"Warning: {warning}" for warning in warnings]
    show(as_json, data | {"controls": controls, "warnings": warnings}, "\n".join(lines))


def replay(
    controller: ControllerArgument,
    inputs: Annotated[Path, typer.Option(help="A recording, or CSV with a header and a row of inputs for each tick.")],
    as_json: JsonOption = False,
) -> None:
    """Step the reference from reset, and print its outputs as CSV."""
    from host.workflows.replay import replay_inputs

    names, (ticks, notes) = replay_inputs(controller, inputs)
    rows = [names, *([""] * len(names) if outputs is None else outputs for outputs in ticks)]
    show(as_json, {"names": names, "outputs": ticks}, "\n".join(",".join(map(str, row)) or '""' for row in rows))
    for note in notes:
        print(note, file=sys.stderr)


COMMANDS: list[Callable[..., None]] = [evaluate, replay]
