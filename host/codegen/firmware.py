"""Generating a controller's firmware for a target, as a plain set of files."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from host.body.controller import Controller
from host.codegen.c import slot_count
from host.codegen.numbers import CalibrationNumbers
from host.codegen.output import MANIFEST, write_sources
from host.hardware.calibration import Calibration, Devices
from host.hardware.target import Target
from host.link import protocol
from host.support.errors import BadInput


@dataclass(frozen=True)
class Firmware:
    """The generated sources of one controller for one target."""

    controller: Controller
    target: Target
    calibration: Calibration  # with every part and pin filled in
    files: dict[str, str]
    build_id: int  # a hash of all but the baked-in controller: equal ids can run the same parameter sets
    controller_id: int  # a hash of the baked-in parameters
    autostart: bool  # the robot starts moving after a reset
    lacks_calibration: bool  # none was given, so its pulses and levels are the defaults
    manifest: str = MANIFEST  # the name of the list of its files

    @property
    def calibration_words(self) -> list[int]:
        """The numbers that the host sends, if the runner takes its calibration so. They are not in the build id."""
        return _calibration_words(self.controller, self.target, self.calibration)

    @property
    def devices(self) -> Devices:
        return self.calibration.devices(self.controller.body, self.target)

    @property
    def slots(self) -> int:
        return slot_count(self.controller, self.target) if self.target.runner else 0

    @property
    def how_to_start(self) -> str:
        """Tell the owner how to start the flashed robot."""
        launch = self.target.launch
        if self.autostart:
            moment = "that" if launch else "each reset or power-on"
            text = f"It sets off 3 seconds after {moment}, unless its button is pressed or a host speaks."
            return f"{launch} {text}".lstrip()
        button = self.target.button or f"the button on pin {self.target.values.get('button_pin')}, a switch to ground"
        other_way = " With no button, flash with --autostart." if self.target.can_autostart else ""
        return f"{launch} To start the robot, press {button}. The next press stops it.{other_way}".lstrip()

    def sources(self, suffix: str) -> list[str]:
        """Return the names of its files that end like this, for a compiler."""
        return [name for name in self.files if name.endswith(suffix)]

    def with_limits(self, **limits: int) -> "Firmware":
        """Return the same build with fewer `slots` or `recording_bytes`. The runner reports those to the host."""
        assert self.target.runner is not None
        target = self.target.model_copy(update={"runner": self.target.runner.model_copy(update=limits)})
        files = _render(self.controller, target, self.calibration, self.build_id, self.controller_id, self.autostart)
        return replace(self, target=target, files=files)

    def write(self, folder: Path, *, force: bool = False) -> list[str]:
        """Write the sources, and return their names. Only `force` replaces a file that a user wrote or changed."""
        kept = [name for name in self.target.starter_files if (folder / name).exists()]
        files = {name: text for name, text in self.files.items() if name not in kept}
        secrets = _render_files(self.target, self.target.secret_files, {"target": self.target})
        write_sources(files | secrets, folder, force=force, manifest=self.manifest, private=secrets)
        return [*self.files, *secrets]


def generate(
    controller: Controller, target: Target, calibration: Calibration | None = None, *, autostart: bool = False
) -> Firmware:
    """Render the target's templates for this controller. Nothing is written yet."""
    autostart = autostart or target.values.get("starts_by_itself") is True
    if autostart and not target.can_autostart:
        raise BadInput(f"{target.name} cannot start by itself after a reset. Leave --autostart out.")
    is_calibrated = calibration is not None and calibration != Calibration()
    flags = protocol.Flashed.WITH_AUTOSTART * autostart | protocol.Flashed.WITH_CALIBRATION * is_calibrated
    complete = (calibration or Calibration()).complete(controller.body, target)
    lowest = tuple(parameter.low for parameter in controller.network.parameters)
    blank = controller.model_copy(update={"name": "", "origin": None, "genome": (), "parameters": lowest})
    build_id = zlib.crc32(repr(_render(blank, target, complete, 0, 0, False, is_only_hashed=True)).encode())
    words = _calibration_words(controller, target, complete)
    controller_id = protocol.controller_id(controller.parameters, words, flags)
    files = _render(controller, target, complete, build_id, controller_id, autostart)
    return Firmware(controller, target, complete, files, build_id, controller_id, autostart, calibration is None)


def _calibration_words(controller: Controller, target: Target, calibration: Calibration) -> list[int]:
    numbers = CalibrationNumbers(calibration.devices(controller.body, target), target)
    return numbers.words if numbers.in_ram else []


def _render(
    controller: Controller,
    target: Target,
    calibration: Calibration,
    build_id: int,
    controller_id: int,
    autostart: bool,
    is_only_hashed: bool = False,
) -> dict[str, str]:
    devices = calibration.devices(controller.body, target)
    context = {
        "controller": controller,
        "network": controller.network,
        "body": controller.body,
        "target": target,
        "calibration": calibration,
        "devices": devices,
        "numbers": CalibrationNumbers(devices, target),
        "is_only_hashed": is_only_hashed,
        "build_id": build_id,
        "controller_id": controller_id,
        "autostart": autostart,
    }
    return _render_files(target, target.files | target.starter_files, context)


def _render_files(target: Target, templates: dict[str, str], context: dict[str, Any]) -> dict[str, str]:
    from host.codegen.templates import render_files  # Jinja is slow to import, and a simulated run never needs it

    return render_files(target, templates, context)
