"""Rendering a target's templates into a plain set of files."""

import importlib
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from host.calibration import Calibration
from host.codegen.filters import FILTERS
from host.controller import Controller
from host.errors import BadInput
from host.files import DATA_FOLDER
from host.link import protocol
from host.network import arithmetic
from host.target import Target

TEMPLATES = DATA_FOLDER / "firmware_templates"


@dataclass(frozen=True)
class Firmware:
    controller: Controller
    target: Target
    calibration: Calibration  # complete
    files: dict[str, str]
    build_id: int  # of everything but the baked-in controller: equal ids can run the same parameter sets
    controller_id: int  # of the baked-in parameters

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")


def generate(controller: Controller, target: Target, calibration: Calibration | None = None) -> Firmware:
    calibration = (calibration or Calibration()).complete(controller.body, target)
    environment = _environment(target)

    def render(baked_in: Controller, **ids: int) -> dict[str, str]:
        context = {"controller": baked_in, "network": baked_in.network, "body": baked_in.body}
        return _render(environment, target, {**context, "target": target, "calibration": calibration, **ids})

    lowest = tuple(parameter.low for parameter in controller.network.parameters)
    blank = controller.model_copy(update={"name": "", "origin": None, "genome": (), "parameters": lowest})
    build_id = zlib.crc32(repr(render(blank, build_id=0, controller_id=0)).encode())
    controller_id = protocol.controller_id(controller.parameters)
    files = render(controller, build_id=build_id, controller_id=controller_id)
    return Firmware(controller, target, calibration, files, build_id, controller_id)


def _environment(target: Target) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*target.folders, TEMPLATES], encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(FILTERS)
    environment.globals.update(protocol=protocol, arithmetic=arithmetic, helpers=_helpers)
    return environment


def _helpers(name: str) -> Any:
    """Lets a template use the Python that belongs to its language: {% set c = helpers("c") %}."""
    return importlib.import_module(f"host.codegen.{name}")


def _render(environment: jinja2.Environment, target: Target, context: dict[str, Any]) -> dict[str, str]:
    files = {}
    for name, template in target.files.items():
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise BadInput(f"Target {target.name} would write {name} outside the output folder. Correct [files].")
        try:
            files[name] = environment.get_template(template).render(context)
        except jinja2.TemplateError as error:
            line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise BadInput(
                f"Template {template} of target {target.name}{line}: {type(error).__name__}: {error}. Correct it."
            ) from error
    return files
