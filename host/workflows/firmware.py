"""Making the firmware of a stored controller."""

import tempfile
from contextlib import suppress
from pathlib import Path

from host.boards.base import Image
from host.boards.build import build
from host.codegen.firmware import Firmware, generate
from host.hardware.target import load_target
from host.runs.calibrations import calibration_for
from host.runs.controllers import load_controller
from host.runs.remembered import is_rehearsal
from host.support.errors import BadInput, GapwalkError


def load_firmware(
    source: Path, target: str, calibration: Path | None, port: str | None = None, autostart: bool = False
) -> Firmware:
    """Generate the sources for a run or a controller file. With no port, they are for a real board."""
    rehearsal = is_rehearsal(port)
    controller, board_kind = load_controller(source, rehearsal=rehearsal), load_target(target)
    chosen = calibration_for(source, calibration, controller.body, board_kind, rehearsal)
    return generate(controller, board_kind, chosen.calibration, autostart=autostart)


def build_into(folder: Path, firmware: Firmware, force: bool) -> Image:
    """Write the sources and compile them. Only `force` lets the compiler replace files that were there first."""
    is_someone_elses = any(folder.glob("*")) and not (folder / firmware.manifest).exists()
    made = _compiler_outputs(firmware) if is_someone_elses and not force else []
    if foreign := [name for name in made if (folder / name).exists()]:
        raise BadInput(
            f"Nothing was written, since the compiler would replace {', '.join(foreign)} in {folder}, which gapwalk "
            "did not write. Choose another --out, or add --force."
        )
    firmware.write(folder, force=force)
    return build(firmware, folder)


def _compiler_outputs(firmware: Firmware) -> list[str]:
    """Return the names of the files that the compiler makes, which only trying it can tell."""
    with tempfile.TemporaryDirectory(prefix="gapwalk-") as scratch:
        with suppress(GapwalkError):  # the real build says why
            build(firmware, Path(scratch))
        made = {path.relative_to(scratch).as_posix() for path in Path(scratch).rglob("*") if path.is_file()}
    return sorted(made - firmware.files.keys())
