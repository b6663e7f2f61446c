"""The commands generate and build."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from host.cli.common import AutostartOption, CalibrationOption, ControllerArgument, JsonOption, TargetOption, show
from host.cli.terminal import Terminal

OutOption = Annotated[Path, typer.Option("--out", help="The folder to write to.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Also replace files that you wrote or changed.")]


def generate(
    controller: ControllerArgument,
    target: TargetOption,
    out: OutOption,
    calibration: CalibrationOption = None,
    name: Annotated[str | None, typer.Option(help="For c and arduino: prefixes every file, symbol and macro.")] = None,
    autostart: AutostartOption = False,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write firmware sources that build without gapwalk."""
    from host.workflows.firmware import write_sources

    paths = write_sources(
        controller,
        target,
        out,
        calibration=calibration,
        name=name,
        autostart=autostart,
        force=force,
        operator=Terminal(),
    )
    files = list(map(str, paths))
    show(as_json, {"files": files}, "\n".join(files))


def build(
    controller: ControllerArgument,
    target: TargetOption,
    out: OutOption,
    calibration: CalibrationOption = None,
    autostart: AutostartOption = False,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Cross-compile the firmware, and print its flash and RAM use."""
    from host.workflows.firmware import build_image

    image, board_kind = build_image(
        controller, target, out, calibration=calibration, autostart=autostart, force=force, operator=Terminal()
    )
    memory = board_kind.memory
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


COMMANDS: list[Callable[..., None]] = [generate, build]
