"""The commands evaluate and replay."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from host.cli.common import ControllerArgument, JsonOption, show


def evaluate(
    controller: ControllerArgument,
    world: Annotated[
        str, typer.Option(help="sim, or another of the robot's simulated worlds: physics, emulated, closed_loop.")
    ] = "sim",
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other trials.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Score a controller on fresh trials."""
    from host.controller import load_controller
    from host.evolution.evaluation import assessment, figures, robot_of, with_flaws_of_run

    loaded = load_controller(controller)
    loaded = loaded if world == "sim" else with_flaws_of_run(loaded, controller)
    robot = robot_of(loaded, controller if controller.is_dir() else controller.parent)
    chosen = robot.world(world)
    scores, controls, warnings = assessment(loaded, robot, chosen, seed)
    measured, emulated = figures(loaded, chosen, seed), chosen.emulated
    shown = scores | measured | controls
    width = max(map(len, shown))
    lines = [f"{name:<{width}}  {value:.5g}{'  (emulated)' if emulated else ''}" for name, value in shown.items()]
    data = {"world": world, "emulated": emulated, "scores": scores, "worst": min(scores.values()), "figures": measured}
    lines += [f"Warning: {warning}" for warning in warnings]
    show(as_json, data | {"controls": controls, "warnings": warnings}, "\n".join(lines))


def replay(
    controller: ControllerArgument,
    inputs: Annotated[Path, typer.Option(help="CSV: a header, then a row of integer inputs for each tick.")],
    as_json: JsonOption = False,
) -> None:
    """Step the reference from reset, and print its outputs as CSV."""
    from host.controller import load_controller
    from host.evolution import replay as replaying

    loaded = load_controller(controller)
    names, ticks = loaded.network.output_names, replaying.replay(loaded, inputs)
    if as_json:
        show(as_json, {"names": names, "outputs": list(ticks)}, "")
        return
    print(*names, sep=",")
    for outputs in ticks:
        print(*outputs, sep=",")


COMMANDS: list[Callable[..., None]] = [evaluate, replay]
