"""The commands evaluate, replay, generate and build."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from host.cli import options
from host.cli.terminal import Terminal, show


def evaluate(
    controller: options.Controller,
    world: Annotated[
        str, typer.Option(help="sim, or another of the robot's simulated worlds: physics, emulated, closed_loop.")
    ] = "sim",
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other trials.")] = 0,
    record: options.Record = None,
    as_json: options.Json = False,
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
    controller: options.Controller,
    inputs: Annotated[Path, typer.Option(help="A recording, or CSV with a header and a row of inputs for each tick.")],
    as_json: options.Json = False,
) -> None:
    """Step the reference from reset, and print its outputs as CSV."""
    from host.recordings.replay import replay_file
    from host.runs.controllers import load_controller

    loaded = load_controller(controller)
    names, (ticks, notes) = loaded.network.output_names, replay_file(loaded, inputs)
    rows = [names, *([""] * len(names) if outputs is None else outputs for outputs in ticks)]
    show(as_json, {"names": names, "outputs": ticks}, "\n".join(",".join(map(str, row)) or '""' for row in rows))
    for note in notes:
        print(note, file=sys.stderr)


def generate(
    controller: options.Controller,
    target: options.Target,
    out: options.Out,
    calibration: options.Calibration = None,
    name: Annotated[str | None, typer.Option(help="For c and arduino: prefixes every file, symbol and macro.")] = None,
    autostart: options.Autostart = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Write firmware sources that build without gapwalk."""
    from host.codegen.naming import named
    from host.workflows.firmware import load_firmware

    firmware = load_firmware(controller, target, None, calibration, Terminal(), autostart)
    firmware = firmware if name is None else named(firmware, name)
    files = [str(out / file) for file in firmware.write(out, force=force)]
    show(as_json, {"files": files}, "\n".join(files))


def build(
    controller: options.Controller,
    target: options.Target,
    out: options.Out,
    calibration: options.Calibration = None,
    autostart: options.Autostart = False,
    force: options.Force = False,
    as_json: options.Json = False,
) -> None:
    """Cross-compile the firmware, and print its flash and RAM use."""
    from host.workflows.firmware import build_image, load_firmware

    firmware = load_firmware(controller, target, None, calibration, Terminal(), autostart)
    image, memory = build_image(firmware, out, force), firmware.target.memory
    lines = [
        str(image.path),
        f"flash {image.flash_bytes:,} bytes" + (f" of {memory.flash_bytes:,}" if memory else ""),
        f"RAM   {image.ram_bytes:,} bytes" + (f" of {memory.ram_bytes:,}" if memory else ""),
        image.note,
        image.warning,
    ]
    sizes = {"flash_bytes": image.flash_bytes, "ram_bytes": image.ram_bytes}
    show(
        as_json,
        {"image": str(image.path), **sizes, "note": image.note, "warning": image.warning},
        "\n".join(filter(None, lines)),
    )
