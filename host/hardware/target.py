"""A target is a folder with a target.toml. It names the classes that build, flash, reach and emulate the board."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import ConfigDict, Field

from host.migrations.targets import migrate_target
from host.support.errors import BadInput
from host.support.files import DATA_FOLDER, Model, check_format, read_text, read_toml, validate
from host.support.usercode import anchor

FORMAT = 1
TARGETS = DATA_FOLDER / "targets"
MOST_PCA9685S = 4
RoleName = Literal["toolchain", "flash", "link", "emulator"]


class Driver(Model):
    """A role's table. `module` names a built-in class, or a user's as "file.py:Name". The rest are its options."""

    model_config = ConfigDict(extra="allow")
    module: str


class Memory(Model):
    """The board's memory that a program may use."""

    flash_bytes: int = Field(gt=0)
    ram_bytes: int = Field(gt=0)


class RunnerLimits(Model):
    """The [runner] table: what the runner on this board can hold, receive and send."""

    slots: int = Field(ge=1, le=255)  # the most parameter sets that the board holds
    request_bytes: int = Field(ge=16, le=255)  # the longest frames, CRC included
    reply_bytes: int = Field(ge=24, le=255)
    tethered: bool  # the link stays up during a trial, so silence means that the host has gone
    takes_calibration: bool = False  # it keeps the calibration's numbers in RAM, and the host sends them
    recording_bytes: int = Field(default=0, ge=0, le=30_000)  # of RAM, for recorded ticks that wait for the host


class Pins(Model):
    """The pins or ports that can serve each purpose, in the order in which they are handed out."""

    actuator: tuple[str, ...] = ()
    analog: tuple[str, ...] = ()
    switch: tuple[str, ...] = ()
    digital: tuple[str, ...] = ()
    pwm: tuple[str, ...] = ()
    interrupt: tuple[str, ...] = ()
    pca9685s: int = Field(default=0, ge=0, le=MOST_PCA9685S)  # servos go on their channels, not on `actuator`
    any_name: bool = False  # the board is unknown, so the calibration may name pins that are in no list


class Target(Model):
    """The contents of a target.toml, merged with those of the target that it extends."""

    format: Literal[1]
    name: str
    folders: tuple[Path, ...]  # searched for templates before firmware_templates/, a user's folder first
    description: str
    robot: str = "octopod"  # the preset that an emulator drives when none is named
    usb_ids: tuple[Annotated[str, Field(pattern=r"^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$")], ...] = ()
    files: dict[str, str]  # generated file to its template
    starter_files: dict[str, str] = {}  # likewise, but for the user to edit: written once, and only if not empty
    secret_files: dict[str, str] = {}  # likewise, but rendered only when written, and readable only by the user
    upload_advice: str = "Run `gapwalk flash`."  # for a board that has another program
    button: str = ""  # in words, if the one that starts and stops the robot is not on `values.button_pin`
    values: dict[str, Any] = {}  # for the templates
    memory: Memory | None = None
    runner: RunnerLimits | None = None
    pins: Pins | None = None
    toolchain: Driver | None = None
    flash: Driver | None = None
    link: Driver | None = None
    emulator: Driver | None = None

    @property
    def can_autostart(self) -> bool:
        """Whether its program runs from a reset. A brick's does not, and the target c has no program."""
        return self.runner.tethered if self.runner else any(name.endswith(".ino") for name in self.files)

    def options(self, role: RoleName) -> dict[str, Any]:
        """The keys of the role's table other than `module`."""
        return dict(self.driver(role).model_extra or {})

    def driver(self, role: RoleName) -> Driver:
        """Return the role's table. Raise BadInput if there is none, as in a target that only generates sources."""
        driver: Driver | None = getattr(self, role)
        if driver is None:
            raise BadInput(
                f"Target {self.name} has no {role} entry, so it cannot do this. Use `gapwalk generate` and your own "
                "tools, or choose a board from `gapwalk targets`."
            )
        return driver


def target_names() -> list[str]:
    return sorted(path.parent.name for path in TARGETS.glob("*/target.toml"))


def is_built_in(name: str) -> bool:
    return name.partition(":")[0] in target_names()


def load_target(name: str | Path) -> Target:
    """Load a built-in target by name, or a user's folder, whose `extends` may name a built-in one.

    "NAME:BOARD" is the built-in target with that as its `values.board`.
    """
    if isinstance(name, str) and is_built_in(name) and ":" in name:
        base, _, board = name.partition(":")
        target = load_target(base)
        if "board" not in target.values:
            raise BadInput(f"{base} takes no board's name. Write --target {base}, or --target sketch:{board}.")
        return target.model_copy(update={"values": target.values | {"board": board}})
    folder = TARGETS / name if name in target_names() else Path(name).resolve()
    path = folder / "target.toml"
    if not path.is_file():
        raise BadInput(
            f"There is no target {str(name)!r}. Choose one of {', '.join(target_names())}, "
            "or give a folder that has a target.toml."
        )
    target = validate(Target, {**migrate_target(_read(folder), path), "name": folder.name}, path)
    if folder.parent != TARGETS:
        _check_values(target)
    return target


def _check_values(target: Target) -> None:
    """Raise BadInput for a key in a user's [values] that nothing reads, since it is probably misspelt."""
    built_in = [load_target(name) for name in target_names()]
    parents = [each for each in built_in if each.folders[0] in target.folders]
    family = [each for each in built_in if each.folders[-1] == target.folders[-1]] if parents else built_in
    known = {key for each in family for key in each.values}
    own_code = [read_text(path) for path in target.folders[0].rglob("*") if path.suffix in (".j2", ".py")]
    for key in sorted(target.values.keys() - known - set(re.findall(r"\w+", " ".join(own_code)))):
        if others := [each.name for each in built_in if key in each.values]:
            remedy = f'Remove it, or write extends = "{others[-1]}".'
            raise BadInput(f"Target {target.name}: values.{key} is only for {', '.join(others)}. {remedy}")
        guesses = "".join(f" Did you mean {each}?" for each in get_close_matches(key.lower(), known, 1))
        raise BadInput(f"Target {target.name}: unknown key values.{key}.{guesses} It may belong in [link] or [pins].")


def _read(folder: Path) -> dict[str, Any]:
    path = folder / "target.toml"
    data = read_toml(path)
    check_format(data.get("format"), FORMAT, path)
    for role in get_args(RoleName):
        if isinstance(data.get(role), dict) and "module" in data[role]:
            data[role]["module"] = anchor(data[role]["module"], folder)
    parent = data.pop("extends", None)
    if parent is None:
        return {**data, "folders": (folder,)}
    if parent not in target_names():
        raise BadInput(f"{path} extends {parent!r}. Choose one of {', '.join(target_names())}.")
    base = _read(TARGETS / parent)
    if isinstance(data.get("pins"), dict) and "actuator" in data["pins"]:
        data["pins"].setdefault("pca9685s", 0)  # or the parent's PCA9685s would take the place of this list
    tables = {
        key: {**base[key], **value}
        for key, value in data.items()
        if isinstance(value, dict) and isinstance(base.get(key), dict)
    }
    dropped = {role: None for role in get_args(RoleName) if data.get(role) is False}
    return {**base, **data, **tables, **dropped, "folders": (folder, *base["folders"])}
