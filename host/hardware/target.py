"""A target is a folder with a target.toml. It names the classes that build, flash, reach and emulate the board."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import ConfigDict, Field, StrictInt

from host.hardware.chips import SUPPLY_MV, USES_OF_VALUES, Pinout, chip_of_board, known_chips
from host.migrations.targets import migrate_target
from host.support.errors import BadInput
from host.support.files import DATA_FOLDER, Model, check_format, read_text, read_toml, validate
from host.support.usercode import anchor

FORMAT = 1
TARGETS = DATA_FOLDER / "targets"
MOST_PCA9685S = 4
_NO_CHIP = "none"
_FULL_SCALE_MV = 3 * SUPPLY_MV  # with 20 kilohm above the battery's pin and 10 below it
PinName = Annotated[str, Field(pattern=r"^[\w.-]+$")]  # it goes into the sources as it is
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

    model_config = ConfigDict(coerce_numbers_to_str=True)
    actuator: tuple[PinName, ...] = ()
    analog: tuple[PinName, ...] = ()
    switch: tuple[PinName, ...] = ()
    digital: tuple[PinName, ...] = ()
    pwm: tuple[PinName, ...] = ()
    interrupt: tuple[PinName, ...] = ()
    pca9685s: int = Field(default=0, ge=0, le=MOST_PCA9685S)  # servos go on their channels, not on `actuator`
    any_name: bool = False  # the board is unknown, so the calibration may name pins that are in no list
    free: tuple[str, ...] = ()  # pins that other boards with this chip need for themselves, and this one does not


class _Numbers(Model):
    """The numbers in [values] and [link] that reach the templates with no other check."""

    model_config = ConfigDict(extra="ignore")
    slot_bytes: StrictInt | None = Field(default=None, ge=0)
    bus_reply_bytes: StrictInt | None = Field(default=None, ge=24, le=255)
    baud: int | None = Field(default=None, gt=0)


class Target(Model):
    """The contents of a target.toml, merged with those of the target that it extends."""

    format: Literal[1]
    name: str
    folders: tuple[Path, ...]  # searched for templates before firmware_templates/, a user's folder first
    own_keys: frozenset[str] = frozenset()  # what a user's target.toml sets, as "usb_ids" and "values.sda_pin"
    description: str
    chip: str = ""  # a file in targets/chips. Unless a user names it, `values.board` decides
    robot: str = "octopod"  # the preset that an emulator drives when none is named
    usb_ids: tuple[Annotated[str, Field(pattern=r"^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$")], ...] = ()
    files: dict[str, str]  # generated file to its template
    starter_files: dict[str, str] = {}  # likewise, but for the user to edit: written once, and only if not empty
    secret_files: dict[str, str] = {}  # likewise, but rendered only when written, and readable only by the user
    upload_advice: str = "Run `gapwalk flash`."  # for a board that has another program
    button: str = ""  # in words, if the one that starts and stops the robot is not on `values.button_pin`
    launch: str = ""  # how to start its program with no host, if a reset does not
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

    @property
    def pinout(self) -> Pinout | None:
        """What its chip's pins can do, if the chip is known."""
        return Pinout(known_chips()[self.chip], self.values, self.pins.free) if self.chip and self.pins else None

    def options(self, role: RoleName) -> dict[str, Any]:
        """The keys of the role's table other than `module`."""
        return dict(self.driver(role).model_extra or {})

    def driver(self, role: RoleName) -> Driver:
        """Return the role's table. Raise BadInput if there is none, as in a target that only generates sources."""
        driver: Driver | None = getattr(self, role)
        if driver is None and role == "emulator" and "board" in self.values:
            raise BadInput(
                f"Target {self.name} has no emulator. Rehearse with --target sketch --port emulated, which runs the "
                "same sketch as a Mega. Leave out a calibration that names this board's pins."
            )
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
    return _fitted_to_chip(_load(name))


def _load(name: str | Path) -> Target:
    if isinstance(name, str) and is_built_in(name) and ":" in name:
        base, _, board = name.partition(":")
        target = _load(base)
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
        validate(_Numbers, target.values, path, within="values")
        validate(_Numbers, target.options("link") if target.link else {}, path, within="link")
    return target


def _fitted_to_chip(target: Target) -> Target:
    """Name the target's chip, and replace what it inherits that does not suit that. What a user set stays."""
    if target.chip not in ("", _NO_CHIP, *known_chips()):
        raise BadInput(
            f"Target {target.name}: there is no chip {target.chip!r}. Choose one of {', '.join(known_chips())}, "
            f'or "{_NO_CHIP}" to have no pins checked.'
        )
    if "board" not in target.values:
        if target.chip:
            raise BadInput(f'Target {target.name}: `chip` is only for the sketch. Remove it, or extend "sketch".')
        return target
    name = target.chip or chip_of_board(str(target.values["board"]))
    target = target.model_copy(update={"chip": "" if name == _NO_CHIP else name})
    if (pinout := target.pinout) is None:
        return target
    pins = {key: str(target.values[key]) for key in USES_OF_VALUES}
    unfit = {key for key, pin in pins.items() if not pinout.is_good(pin, USES_OF_VALUES[key])}
    unfit -= {key for key, pin in pins.items() if pinout.number(pin) in ("SDA", "SCL")}  # the core knows where they are
    if unfit & (bus := {"sda_pin", "scl_pin"}):
        unfit |= bus
    values = {key: pinout.chip.values[key] for key in unfit} | {"battery_full_scale_mv": _FULL_SCALE_MV}
    values = {key: value for key, value in values.items() if f"values.{key}" not in target.own_keys}
    tables = {"usb_ids": pinout.chip.usb_ids, "emulator": None}  # an AVR cannot stand in for the chip's pins
    tables = {key: value for key, value in tables.items() if key not in target.own_keys}
    return target.model_copy(update={"values": target.values | values, **tables})


def _check_values(target: Target) -> None:
    """Raise BadInput for a key in a user's [values] that nothing reads, since it is probably misspelt."""
    built_in = [_load(name) for name in target_names()]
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
    inner_keys = {f"{name}.{key}" for name, table in data.items() if isinstance(table, dict) for key in table}
    data["own_keys"] = set() if folder.parent == TARGETS else {*data, *inner_keys}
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
