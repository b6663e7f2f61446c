"""A target is a folder with a target.toml. It names the modules that build, flash, reach and emulate the board."""

import importlib
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from host.errors import BadInput
from host.files import DATA_FOLDER, Model, check_format, read_toml, validate

FORMAT = 1
TARGETS = DATA_FOLDER / "targets"
Role = Literal["toolchain", "flash", "link", "emulators"]
_FILES = {"toolchain": "toolchain", "flash": "flasher", "link": "link", "emulators": "emulator"}
_FOLDERS = {
    **dict.fromkeys(("avr_gcc", "avrdude", "serial", "simavr"), "avr"),
    **dict.fromkeys(("lejos_rcx", "rcx_lejos"), "rcx.lejos"),
    **dict.fromkeys(("brickos", "rcx_brickos"), "rcx.brickos"),
    **dict.fromkeys(("lejos_nxt", "nxt_lejos"), "nxt.lejos"),
    **dict.fromkeys(("nbc", "nxt_lego", "nxt_mailbox"), "nxt.lego"),
}


class Driver(Model):
    """`module` is a module of the role's package; the other keys are that module's options."""

    model_config = ConfigDict(extra="allow")
    module: str

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Memory(Model):
    flash_bytes: int = Field(gt=0)
    ram_bytes: int = Field(gt=0)


class RunnerLimits(Model):
    slots: int = Field(ge=1, le=255)  # the most parameter sets that the board holds
    request_bytes: int = Field(ge=16, le=255)  # the longest frames, CRC included
    reply_bytes: int = Field(ge=24, le=255)
    tethered: bool  # the link stays up during a trial, so silence means that the host has gone


class Pins(Model):
    """The pins or ports that can serve each purpose, in the order in which they are handed out."""

    actuator: tuple[str, ...] = ()
    analog: tuple[str, ...] = ()
    switch: tuple[str, ...] = ()


class Target(Model):
    format: Literal[1]
    name: str
    folders: tuple[Path, ...]  # searched for templates before firmware_templates/, a user's folder first
    description: str
    robot: str = "octopod"  # the preset that an emulator drives when none is named
    usb_ids: tuple[Annotated[str, Field(pattern=r"^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$")], ...] = ()
    files: dict[str, str]  # generated file to its template
    values: dict[str, Any] = {}  # for the templates
    memory: Memory | None = None
    runner: RunnerLimits | None = None
    pins: Pins | None = None
    toolchain: Driver | None = None
    flash: Driver | None = None
    link: Driver | None = None
    emulators: Driver | None = Field(default=None, alias="emulator")

    def options(self, role: Role) -> dict[str, Any]:
        return self._driver(role).options

    def module(self, role: Role) -> ModuleType:
        """Import the module that plays `role`. docs/architecture.md lists the functions that each role has."""
        name = self._driver(role).module
        if name not in _FOLDERS:
            raise BadInput(f"Target {self.name} names the {role} module {name!r}, which gapwalk lacks. Correct it.")
        return importlib.import_module(f"host.boards.{_FOLDERS[name]}.{_FILES[role]}")

    def _driver(self, role: Role) -> Driver:
        driver: Driver | None = getattr(self, role)
        if driver is None:
            raise BadInput(
                f"Target {self.name} has no {role.removesuffix('s')} entry, so it cannot do this. Use `gapwalk "
                "generate` and your own tools, or choose a board from `gapwalk targets`."
            )
        return driver


def target_names() -> list[str]:
    return sorted(path.parent.name for path in TARGETS.glob("*/target.toml"))


def load_target(name: str | Path) -> Target:
    """Load a built-in target by name, or a user's folder, whose `extends` may name a built-in one."""
    folder = TARGETS / name if name in target_names() else Path(name).resolve()
    path = folder / "target.toml"
    if not path.is_file():
        raise BadInput(
            f"There is no target {str(name)!r}. Choose one of {', '.join(target_names())}, "
            "or give a folder that has a target.toml."
        )
    return validate(Target, {**_read(folder), "name": folder.name}, path)


def _read(folder: Path) -> dict[str, Any]:
    path = folder / "target.toml"
    data = read_toml(path)
    check_format(data.get("format"), FORMAT, path)
    parent = data.pop("extends", None)
    if parent is None:
        return {**data, "folders": (folder,)}
    if parent not in target_names():
        raise BadInput(f"{path} extends {parent!r}. Choose one of {', '.join(target_names())}.")
    base = _read(TARGETS / parent)
    tables = {
        key: {**base[key], **value}
        for key, value in data.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    return {**base, **data, **tables, "folders": (folder, *base["folders"])}
