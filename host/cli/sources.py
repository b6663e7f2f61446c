"""The commands generate and build."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from host.cli.common import AutostartOption, CalibrationOption, ControllerArgument, JsonOption, TargetOption, show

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
    from host.codegen.naming import named
    from host.workflows.firmware import load_firmware

    firmware = load_firmware(controller, target, calibration, autostart=autostart)
    firmware = firmware if name is None else named(firmware, name)
    files = [str(out / file) for file in firmware.write(out, force=force)]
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
    from host.workflows.firmware import build_into, load_firmware

    firmware = load_firmware(controller, target, calibration, autostart=autostart)
    image = build_into(out, firmware, force)
    memory = firmware.target.memory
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
