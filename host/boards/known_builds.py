"""The controllers that this computer has flashed. A board knows its build id, but not the names of its counters."""

from pathlib import Path

import platformdirs

from host.body.controller import Controller, read_controller
from host.codegen.firmware import Firmware
from host.hardware.target import Target


def remember(firmware: Firmware) -> None:
    """Keep a flashed controller in the cache, under its build id."""
    firmware.controller.save(_path(f"{firmware.build_id:08x}"))


def recall(build_id: int) -> Controller | None:
    """Return a controller with that build's network and body, if one is known. Its parameters may be different."""
    return _load(_path(f"{build_id:08x}"))


def set_stored(target: Target, build_id: int | None) -> None:
    """Note the build that a board of this target last answered with, or None once it has failed to."""
    _stored_path(target).write_text(str(build_id))


def is_stored(firmware: Firmware) -> bool:
    """Whether a board of this firmware's target last answered with this build."""
    path = _stored_path(firmware.target)
    return path.is_file() and path.read_text() == str(firmware.build_id)


def remember_emulated(firmware: Firmware) -> None:
    """Keep the controller last flashed to an emulator.

    `--port emulated` starts a blank board each time, so this stands in for its flash memory.
    """
    firmware.controller.save(_path(f"emulated-{firmware.target.name}"))


def recall_emulated(target: Target) -> Controller | None:
    return _load(_path(f"emulated-{target.name}"))


def _path(name: str) -> Path:
    return platformdirs.user_cache_path("gapwalk", ensure_exists=True) / f"flashed-{name}.json"


def _stored_path(target: Target) -> Path:
    return _path(f"last-{target.name}").with_suffix(".txt")


def _load(path: Path) -> Controller | None:
    return read_controller(path) if path.is_file() else None
