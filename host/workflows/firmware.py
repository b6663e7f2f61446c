"""Generating and building a controller's firmware."""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from host.boards.base import Image
from host.boards.build import build
from host.body.controller import Controller
from host.codegen.firmware import Firmware, generate
from host.codegen.naming import named
from host.hardware.target import Target, load_target
from host.operator.base import Operator
from host.runs.calibrations import calibration_for
from host.runs.controllers import load_controller
from host.runs.remembered import is_rehearsal
from host.support.errors import BadInput, GapwalkError
from host.trials.board_settings import BoardSettings


class Built(NamedTuple):
    image: Image
    target: Target


def load_firmware(
    controller: Controller | str | Path,
    target: str,
    port: str | None,
    calibration: str | Path | None,
    operator: Operator,
    autostart: bool = False,
) -> Firmware:
    """Generate the sources for a controller, a controller file or a run. With no port, they are for a real board."""
    source = None
    if not isinstance(controller, Controller):
        source, controller = Path(controller), load_controller(controller, rehearsal=is_rehearsal(port))
    board_kind = load_target(target)
    chosen = calibration_for(source, BoardSettings(target, port, calibration), controller.body, board_kind, operator)
    return generate(controller, board_kind, chosen.calibration, autostart=autostart)


def write_sources(
    controller: Path,
    target: str,
    folder: Path,
    *,
    calibration: Path | None,
    name: str | None,
    autostart: bool,
    force: bool,
    operator: Operator,
) -> list[Path]:
    """Write sources that build without gapwalk, and return their paths. `name` prefixes each file and symbol."""
    firmware = load_firmware(controller, target, None, calibration, operator, autostart)
    firmware = firmware if name is None else named(firmware, name)
    return [folder / file for file in firmware.write(folder, force=force)]


def build_image(
    controller: Path,
    target: str,
    folder: Path,
    *,
    calibration: Path | None,
    autostart: bool,
    force: bool,
    operator: Operator,
) -> Built:
    """Write the sources and compile them. Only `force` lets the compiler replace files that were there first."""
    firmware = load_firmware(controller, target, None, calibration, operator, autostart)
    is_someone_elses = any(folder.glob("*")) and not (folder / firmware.manifest).exists()
    made = _compiler_outputs(firmware) if is_someone_elses and not force else []
    if foreign := [name for name in made if (folder / name).exists()]:
        raise BadInput(
            f"Nothing was written, since the compiler would replace {', '.join(foreign)} in {folder}, which gapwalk "
            "did not write. Choose another --out, or add --force."
        )
    firmware.write(folder, force=force)
    return Built(build(firmware, folder), firmware.target)


def _compiler_outputs(firmware: Firmware) -> list[str]:
    """Build in a scratch folder, and return the names of the files that the compiler made."""
    with tempfile.TemporaryDirectory(prefix="gapwalk-") as scratch:
        with suppress(GapwalkError):  # the real build says why
            build(firmware, Path(scratch))
        made = {path.relative_to(scratch).as_posix() for path in Path(scratch).rglob("*") if path.is_file()}
    return sorted(made - firmware.files.keys())
