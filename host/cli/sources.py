"""The commands generate and build."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from host.cli.common import CalibrationOption, ControllerArgument, JsonOption, TargetOption, show

if TYPE_CHECKING:
    from host.codegen.firmware import Firmware

OutOption = Annotated[Path, typer.Option("--out", help="The folder to write to.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Also replace files that you wrote or changed.")]


def load_firmware(controller: Path, target: str, calibration: Path | None) -> "Firmware":
    """Read the controller, target and calibration that a command names, and generate their sources."""
    from host.calibration import load_calibration
    from host.codegen.firmware import generate
    from host.controller import load_controller
    from host.target import load_target

    return generate(load_controller(controller), load_target(target), load_calibration(calibration))


def generate(
    controller: ControllerArgument,
    target: TargetOption,
    out: OutOption,
    calibration: CalibrationOption = None,
    name: Annotated[str | None, typer.Option(help="For c and arduino: prefixes every file, symbol and macro.")] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write firmware sources that build without gapwalk."""
    from host.codegen.naming import named

    firmware = load_firmware(controller, target, calibration)
    firmware = firmware if name is None else named(firmware, name)
    files = [str(out / file) for file in firmware.write(out, force=force)]
    show(as_json, {"files": files}, "\n".join(files))


def build(
    controller: ControllerArgument,
    target: TargetOption,
    out: OutOption,
    calibration: CalibrationOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Cross-compile the firmware, and print its flash and RAM use."""
    from host.boards import build as images

    firmware = load_firmware(controller, target, calibration)
    firmware.write(out, force=force)
    image = images.build(firmware, out)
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
